"""One input being played: the state that it changes, and the steps that all the rules share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from zotak_pi.game import records
from zotak_pi.game.inputs import Button, Moment, Sight
from zotak_pi.game.paytable import Odds
from zotak_pi.game.phases import MOVES, Cue, Move
from zotak_pi.game.places import BOXES, Place
from zotak_pi.game.records import Record, SignOff
from zotak_pi.game.results import Result
from zotak_pi.game.state import Hand, Hold, Irregularity, State

CLOCK_STEP_SECONDS = 2
"""The date has been set if it has gained or lost this much on the count of seconds."""


@dataclass(frozen=True)
class House:
    """What the game needs from outside itself."""

    odds: Odds
    mint: Callable[[], str]
    """Gives 128 fresh random bits, for a hand's id or a burn's salt."""
    odds_paid: Callable[[str], Odds | None]
    """The odds in a hand's result, if it has one."""
    has_shoe: bool = False
    has_board: bool = False
    reads_tags: bool = False
    is_simulated: bool = False
    allows_new_hands: bool = True


@dataclass
class Play:
    state: State
    house: House
    at: Moment
    records: list[Record] = field(default_factory=list)
    is_repeat: bool = False
    """The input was a press that counts as one with the press before."""
    took_face: bool = False
    """The hand took account of which card was reported. If not, nothing may store that."""
    took_evidence: bool = False
    """The hand now names the report's evidence, so it must be kept."""
    asks_again: bool = False
    """The hand ignored which cards were reported, and now needs the sensors' last reports again."""

    @property
    def hand(self) -> Hand:
        assert self.state.hand
        return self.state.hand

    def move(self, move: Move) -> None:
        state = self.state
        state.phase = MOVES[state.phase, move]
        if hand := state.hand:
            box = state.awaited_box
            hand.box_ready = box is not None and state.boxes[box] is Sight.EMPTY
            hand.end_pressed_at, hand.ended_blind = None, False

    def change_burn(self, box: Place, **changes: Any) -> None:
        self.hand.burns[box] = replace(self.hand.burns[box], **changes)

    def open_hand(self) -> None:
        self.state.hand = Hand(self.house.mint(), dict(self.house.odds))
        reference = self.state.clock_reference
        if not reference or self.at.is_synchronised or self.at.time >= reference.time:
            self.state.clock_reference = self.at
        self.move(Cue.CLEARED)
        self.records.append(records.Opened(self.hand.id, self.hand.odds))

    def close_bets(self, move: Move) -> None:
        self.move(move)
        self._note_closing_time()
        self.state.poker_is_live, self.state.deck_in_doubt = True, False
        self.hand.deal_owed_since = None if move is Button.DEAL else self.at.seconds
        self.hand.boxes_disturbed = any(self.state.has_stray(box) for box in BOXES)
        self.records.append(records.BetsClosed(self.hand.id, by_shoe=move is Cue.DRAW))

    def decide(self, move: Move, result: Result, sign_off: SignOff | None = None) -> None:
        hand = self.hand
        closed_at = self._note_closing_time() if hand.closed_at is None else hand.closed_at
        # A card that a supervisor overrules is never shown, unless a commitment to it is out.
        released = {
            box: burn
            for box, card in zip(BOXES, result.burns, strict=False)
            if (burn := hand.burns.get(box)) and (burn.card in (card, None) or not burn.sealed)
        }
        self.records.append(
            records.Decided(
                hand.id,
                result,
                released,
                closed_at,
                hand.irregularities,
                sign_off,
                board=hand.board if self.house.has_board else None,
                board_evidence=hand.board_evidence,
                flop_known_by=hand.flop_known_by,
            )
        )
        self.state.hand = Hand(hand.id, hand.odds)
        self.move(move)

    def hold(self, cause: Hold, button: Button | None = None) -> None:
        hand = self.hand
        if button and button not in hand.out_of_turn:
            hand.out_of_turn += (button,)
        if cause not in hand.holds:
            hand.holds += (cause,)
            self.note(cause)
            self.records.append(records.Held(hand.id, cause, button))

    def doubt(self, cause: Hold) -> None:
        """Hold the hand for this cause, but only once End has been pressed."""
        if cause not in self.hand.doubts:
            self.hand.doubts += (cause,)

    def leave_behind(self) -> None:
        hand = self.hand
        hand.is_left_behind, hand.awaits_boxes, hand.is_unproven = True, False, False
        for box in hand.burns:
            self.change_burn(box, showing=None)

    def note(self, irregularity: Irregularity | Hold) -> None:
        if irregularity not in self.hand.irregularities:
            self.hand.irregularities += (irregularity,)

    def _note_closing_time(self) -> float:
        if not self._trusts_clock():
            self.note(Irregularity.CLOSING_TIME_IN_DOUBT)
        self.hand.closed_at = self.at.time
        return self.at.time

    def _trusts_clock(self) -> bool:
        now, before = self.at, self.state.clock_reference or self.at
        if now.time < before.time:
            return False
        # A practice table may have no time server. It is enough that nobody has set its clock.
        is_steady = abs(now.time - before.time - now.since(before.seconds)) < CLOCK_STEP_SECONDS
        return now.is_synchronised or (self.house.is_simulated and is_steady)
