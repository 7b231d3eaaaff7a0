"""The dealer's screen: the one next thing to do, and the money that is to be moved."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from zotak_pi.console.screens.prompts import prompt_in_words
from zotak_pi.feed.payloads import HandResult
from zotak_pi.game.irregularities import Cause, Irregularity
from zotak_pi.game.paytable import SQUARE_NAMES, odds_text
from zotak_pi.game.phases import Phase
from zotak_pi.game.prompts import BoxSign
from zotak_pi.game.results import Fate, Outcome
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
PAY, RETURN = "pay the winning squares", "return every wager"
RETURN_LAST, THIS_HAND = "Return the last hand's wagers", "This hand"
RETURNS: dict[str, str] = {
    Irregularity.DEAL_MISSED: "Deal missed",
    Irregularity.BOARD_BEFORE_DEAL: "Not played",
    Irregularity.SECOND_DEAL: "Dealt again",
    Cause.DRAWN_TWICE: "Dealt again",
    Cause.MIXED_DECKS: "Dealt again",
    Cause.OUTAGE: "Table was off",
}
"""Why the table returned a hand's wagers by itself."""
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
    headline, advice = prompt_in_words(view)
    then = f"Then: {headline[0].lower()}{headline[1:]}. {advice}".strip()
    if any(each.hand == view.offered for each in view.corrections):
        return "Settle by the corrected result", then
    if not (offered := next((past for past in to_settle if past.hand == view.offered), None)):
        return headline, advice
    wins = bool(offered.result.burns)
    if view.phase is Phase.VOIDED:
        return "Hand void: return every wager", advice
    if view.phase is Phase.CLOSED:
        return f"Table closed: {PAY if wins else RETURN}", ""
    # With nothing to clear, betting opens while the old wagers are still on the layout.
    if _which(view, offered.hand) != THIS_HAND:
        return "Pay the last hand's winning squares" if wins else RETURN_LAST, then
    return (PAY if wins else RETURN).capitalize(), then


def _settlement(view: View, past: PastHand) -> Notice:
    result = past.result
    winners = [each for each in result.squares if each.result is Fate.WIN]
    return Notice(
        f"{_which(view, past.hand)}: {'pay, left to right' if winners else RETURN}",
        past.hand,
        result.bets_closed_at,
        result.burns,
        summary_of(result),
        [(SQUARE_NAMES[each.id], odds_text(each.odds).capitalize()) for each in winners],
        proviso="" if past.hand == view.offered else "If not yet done. Not for new wagers",
        done=result.revision,
    )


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
    if result.supervisor:
        return "Not played"
    return next((why for each, why in RETURNS.items() if each in result.irregularities), "No flop")


def is_this_hand(view: View, hand: str) -> bool:
    """Whether its result is new, and neither betting nor poker has moved on to another hand."""
    if hand != view.offered or hand != view.hand:
        return False
    return view.phase is not Phase.SITTING_OUT or not view.recent[0].result.burns


def _which(view: View, hand: str) -> str:
    if is_this_hand(view, hand):
        return THIS_HAND
    if hand == view.offered:
        return "The last hand"
    counted = [past.hand for past in view.recent if not past.was_followed_by_sit_out]
    if hand not in counted:
        return "An earlier hand"
    # The hand that has just ended is "this hand", so the count starts behind it.
    count = counted.index(hand) + (not is_this_hand(view, counted[0]))
    return "The last hand" if count == 1 else f"The hand {count} back"
