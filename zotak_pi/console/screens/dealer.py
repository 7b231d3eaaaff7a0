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
RETURN, NO_FLOP = "return every wager", "No flop"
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
    is_correction: bool = False
    proviso: str = ""
    """The table cannot know what has been paid, so a correction may give several ways."""
    done: int | None = None
    """The revision that its Done button stands for, if it has one."""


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
    corrected = {each.hand for each in view.corrections}
    to_settle = [past for past in view.to_settle if past.hand not in corrected]
    headline, advice = _next_step(view, to_settle)
    refusal = view.refusal and view.refusal[0].upper() + view.refusal[1:]
    is_uneasy = view.needs_attention or refusal
    return DealerScreen(
        steps=[PHASE_NAMES[phase] for phase in dict.fromkeys((*STEPS, view.phase))],
        step=PHASE_NAMES[view.phase],
        tone="held" if view.holds else "attention" if is_uneasy else "calm",
        headline=headline,
        details=[line for line in (*view.holds, advice, refusal, _chips_only(view)) if line],
        boxes={box: SIGNS[sign] for box, sign in view.signs.items()},
        notices=[*(_settlement(view, past) for past in to_settle), *_next_correction(view)],
    )


def _chips_only(view: View) -> str | None:
    """Ledgers refuse every bet by a wrong clock, and the players will ask the dealer why."""
    is_wrong = view.betting_open and not (view.clock_synchronised or view.simulated)
    return "Chips only: the table's clock is not set. Tell a supervisor." if is_wrong else None


def _next_step(view: View, to_settle: list[PastHand]) -> tuple[str, str]:
    """Wagers are settled before anything is cleared."""
    this_hand = next((past.result for past in to_settle if past.hand == view.hand), None)
    then = f"Then: {view.prompt[0].lower()}{view.prompt[1:]}. {view.advice}".strip()
    if view.phase is Phase.VOIDED and this_hand:
        return "Hand void: return every wager", view.advice
    if view.phase is Phase.CLOSED and this_hand:
        return f"Table closed: {'pay the winning squares' if this_hand.burns else RETURN}", ""
    if view.phase is Phase.ENDED and this_hand:
        return "Pay the winning squares" if this_hand.burns else RETURN.capitalize(), then
    if view.phase is Phase.ENDED and any(each.hand == view.hand for each in view.corrections):
        return "Settle by the corrected result", then
    # With no flop there is nothing to clear, so betting opens with the old wagers still out.
    if view.betting_open and to_settle and summary_of(to_settle[-1].result) == NO_FLOP:
        return "Return the last hand's wagers", then
    return view.prompt, view.advice


def _settlement(view: View, past: PastHand) -> Notice:
    result, is_past = past.result, past.hand != view.hand
    winners = [each for each in result.squares if each.result is Fate.WIN]
    lines = [(SQUARE_NAMES[each.id], odds_text(each.odds).capitalize()) for each in winners]
    title = f"{_which(view, past.hand)}: {'pay, left to right' if winners else RETURN}"
    notice = Notice(
        title, past.hand, result.bets_closed_at, result.burns, summary_of(result), lines
    )
    if is_past:
        return replace(notice, proviso="If not yet done. Not for new wagers", done=result.revision)
    return notice


def _next_correction(view: View) -> list[Notice]:
    """One hand at a time, so that each can be read."""
    if not view.corrections:
        return []
    first, count = view.corrections[0], len(view.corrections)
    ways = [_correction(view, first, before) for before in first.earlier]
    unpaid = [_settlement(view, past) for past in view.to_settle if past.hand == first.hand]
    if len(ways) == 1 and not unpaid:
        ways = [replace(ways[0], proviso="")]
    title = ways[-1].title + f" (1 of {count})" * (count > 1)
    return [
        *(
            replace(each, is_correction=True, proviso="If not yet settled", done=None)
            for each in unpaid
        ),
        *ways[:-1],
        replace(ways[-1], title=title, done=first.after.revision),
    ]


def _correction(view: View, correction: Correction, before: HandResult) -> Notice:
    squares: dict[str, list[str]] = defaultdict(list)
    for old, new in zip(before.squares, correction.after.squares, strict=True):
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
        is_correction=True,
        proviso=f"If settled as {' '.join(before.burns) or summary_of(before).lower()}",
    )


def summary_of(result: HandResult) -> str:
    if result.outcome is Outcome.RESOLVED:
        return f"Total {result.total}"
    if result.revision == 1 and Irregularity.OUTCOME_UNKNOWN in result.irregularities:
        return UNKNOWN
    if result.outcome is Outcome.VOID:
        return "Void"
    return "Not played" if result.supervisor else NO_FLOP


def _which(view: View, hand: str) -> str:
    if hand == view.hand and view.phase is not Phase.SITTING_OUT:
        return "This hand"
    earlier = [past.hand for past in view.recent if past.hand != view.hand]
    if hand not in (view.hand, *earlier):
        return "An earlier hand"
    count = 1 if hand == view.hand else earlier.index(hand) + 1 + (view.phase is Phase.SITTING_OUT)
    return "The last hand" if count == 1 else f"The hand {count} back"
