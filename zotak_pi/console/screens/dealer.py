"""The dealer's screen: the one next thing to do, and the money that is to be moved."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from zotak_pi.feed.payloads import HandResult
from zotak_pi.game.paytable import SQUARE_NAMES, odds_text
from zotak_pi.game.phases import Phase
from zotak_pi.game.prompts import BoxSign
from zotak_pi.game.results import Fate, Outcome
from zotak_pi.game.state import Irregularity
from zotak_pi.table.results import Correction, PastHand
from zotak_pi.table.view import View

STEPS = (Phase.OPEN, Phase.PREFLOP, Phase.FLOP, Phase.TURN, Phase.RIVER, Phase.ENDED)
PHASE_NAMES = {
    Phase.OPEN: "Bets",
    Phase.PREFLOP: "Preflop",
    Phase.FLOP: "Flop",
    Phase.TURN: "Turn",
    Phase.RIVER: "River",
    Phase.ENDED: "Settle",
    Phase.PAID: "Pot paid",
    Phase.VOIDED: "Void",
    Phase.SITTING_OUT: "Sitting out",
    Phase.CLOSED: "Closed",
}
UNKNOWN = "Outcome unknown"
SIGNS = {
    BoxSign.EMPTY: ("quiet", "Empty"),
    BoxSign.DUE: ("due", "Empty"),
    BoxSign.LAID: ("laid", "Burn laid ✓"),
    BoxSign.UNREAD: ("trouble", "Burn not read"),
    BoxSign.STRAY: ("trouble", "Card out of turn"),
    BoxSign.CARD: ("quiet", "Card"),
    BoxSign.SEVERAL: ("trouble", "Several cards"),
    BoxSign.FAULT: ("trouble", "Sensor down"),
}
CHANGES = {
    (Fate.LOSE, Fate.WIN): "Return stake, pay {}",
    (Fate.RETURN, Fate.WIN): "Pay {}",
    (Fate.WIN, Fate.LOSE): "Take back {} and stake",
    (Fate.WIN, Fate.RETURN): "Take back {}",
    (Fate.LOSE, Fate.RETURN): "Return the stake",
    (Fate.RETURN, Fate.LOSE): "Take the stake",
}
"""What to do on a square whose fate a correction has changed from the first to the second."""


@dataclass(frozen=True)
class Notice:
    """What to pay, return or take back for one hand."""

    title: str
    hand: str
    dealt: datetime
    burns: list[str]
    summary: str
    lines: list[tuple[str, str]]
    """Each is a square, and what to do on it."""
    correction: int | None = None
    """For a correction, its revision. It stays until the dealer says that it is done."""


@dataclass(frozen=True)
class DealerScreen:
    steps: list[str]
    step: str
    tone: Literal["calm", "attention", "held"]
    headline: str
    details: list[str]
    boxes: dict[int, tuple[str, str]]
    """Each one's style and words."""
    notices: list[Notice]


def dealer_screen(view: View) -> DealerScreen:
    # Once a hand is corrected, to show its whole result would have it paid twice.
    to_settle = [past for past in view.to_settle if past.result.revision == 1]
    headline, advice = _next_step(view, to_settle)
    refusal = view.refusal and view.refusal[0].upper() + view.refusal[1:]
    is_uneasy = view.needs_attention or refusal
    return DealerScreen(
        steps=[PHASE_NAMES[phase] for phase in dict.fromkeys((*STEPS, view.phase))],
        step=PHASE_NAMES[view.phase],
        tone="held" if view.holds else "attention" if is_uneasy else "calm",
        headline=headline,
        details=[line for line in (*view.holds, advice, refusal) if line],
        boxes={box: SIGNS[sign] for box, sign in view.signs.items()},
        notices=[*(_settlement(view, past) for past in to_settle), *_next_correction(view)],
    )


def _next_step(view: View, to_settle: list[PastHand]) -> tuple[str, str]:
    """Wagers are settled before anything is cleared."""
    if view.phase is Phase.CLOSED and to_settle:
        return view.prompt, "Settle the wagers first."
    this_hand = next((past.result for past in to_settle if past.hand == view.hand), None)
    if not this_hand or view.phase not in (Phase.ENDED, Phase.VOIDED):
        return view.prompt, view.advice
    if view.phase is Phase.VOIDED:
        return "Hand void: return every wager", view.advice
    then = f"Then: {view.prompt[0].lower()}{view.prompt[1:]}. {view.advice}".strip()
    return "Pay the winning squares" if this_hand.burns else "Return every wager", then


def _settlement(view: View, past: PastHand) -> Notice:
    result = past.result
    winners = [each for each in result.squares if each.result is Fate.WIN]
    lines = [(SQUARE_NAMES[each.id], odds_text(each.odds).capitalize()) for each in winners]
    title = (
        f"{_which(view, past.hand)}: {'pay, left to right' if winners else 'return every wager'}"
    )
    return Notice(title, past.hand, result.bets_closed_at, result.burns, summary_of(result), lines)


def _next_correction(view: View) -> list[Notice]:
    """One at a time, so that each can be read."""
    notices = [_correction(view, each) for each in view.corrections[:1]]
    more = f" (1 of {len(view.corrections)})" * (len(view.corrections) > 1)
    return [replace(each, title=each.title + more) for each in notices]


def _correction(view: View, correction: Correction) -> Notice:
    squares: dict[str, list[str]] = defaultdict(list)
    for old, new in zip(correction.before.squares, correction.after.squares, strict=True):
        if change := CHANGES.get((old.result, new.result)):
            squares[change.format(odds_text(new.odds))].append(SQUARE_NAMES[new.id])
    for_stakes = (CHANGES[Fate.LOSE, Fate.RETURN], CHANGES[Fate.RETURN, Fate.LOSE])
    lines = [
        (name, act) for act, names in squares.items() if act not in for_stakes for name in names
    ]
    lines += [
        ("Every other square" if lines else "Every square", act)
        for act in for_stakes
        if act in squares
    ]
    after = correction.after
    return Notice(
        f"Correction to {_which(view, correction.hand).lower()}",
        correction.hand,
        after.bets_closed_at,
        after.burns,
        summary_of(after),
        lines or [("Every square", "Nothing changes")],
        after.revision,
    )


def summary_of(result: HandResult) -> str:
    if result.outcome is Outcome.RESOLVED:
        return f"Total {result.total}"
    if result.revision == 1 and Irregularity.OUTCOME_UNKNOWN in result.irregularities:
        return UNKNOWN
    if result.outcome is Outcome.VOID:
        return "Void"
    return "Not played" if result.supervisor else "No flop"


def _which(view: View, hand: str) -> str:
    if hand == view.hand and view.phase is not Phase.SITTING_OUT:
        return "This hand"
    earlier = [past.hand for past in view.recent if past.hand != view.hand]
    if hand not in (view.hand, *earlier):
        return "An earlier hand"
    count = 1 if hand == view.hand else earlier.index(hand) + 1 + (view.phase is Phase.SITTING_OUT)
    return "The last hand" if count == 1 else f"The hand {count} back"
