"""Plays one input against the hand."""

from collections.abc import Callable
from dataclasses import dataclass, field

from zotak_pi.game import doubts, records
from zotak_pi.game.inputs import (
    FAULT,
    UNIDENTIFIED,
    Action,
    Box,
    Button,
    Drawn,
    HouseChanged,
    Identity,
    Input,
    Restarted,
    Ruling,
    Seen,
    ShoeHealth,
    Sight,
)
from zotak_pi.game.paytable import Odds
from zotak_pi.game.phases import DEALT, MOVES, UNDECIDED, Cue, Phase, Reaction, response
from zotak_pi.game.records import Record
from zotak_pi.game.refusals import RefusedError, check_press, check_ruling
from zotak_pi.game.results import Outcome, Result, resolve, return_wagers
from zotak_pi.game.state import BURN_CUES, Burn, Hand, Hold, Irregularity, State

STRAYS = {Box.SECOND: Irregularity.STRAY_IN_BOX_2, Box.THIRD: Irregularity.STRAY_IN_BOX_3}


@dataclass(frozen=True)
class House:
    """What the game needs from outside itself."""

    odds: Odds
    mint: Callable[[], str]
    """Gives 128 fresh random bits, for a hand's id or a burn's salt."""
    has_shoe: bool = False
    allows_new_hands: bool = True


def advance(state: State, happened: Input, house: House) -> tuple[State, list[Record]]:
    """The state after an input, and what to report. Raises `RefusedError` if it is not allowed."""
    play = _Play(state.copy(), house)
    play.take(happened)
    play.follow_through()
    return play.state, play.records


@dataclass
class _Play:
    state: State
    house: House
    records: list[Record] = field(default_factory=list)

    @property
    def hand(self) -> Hand:
        assert self.state.hand
        return self.state.hand

    def take(self, happened: Input) -> None:
        match happened:
            case Button():
                self._press(happened)
            case Seen(box, observation, evidence):
                self.state.boxes[box] = observation
                self._look_at(box)
                self._lock(box, evidence)
            case Drawn(identity):
                self._draw(identity)
            case ShoeHealth(is_up):
                self.state.shoe_up = is_up
            case Ruling():
                self._rule(happened)
            case Restarted():
                self.state.boxes = dict.fromkeys(Box, FAULT)
            case HouseChanged():
                pass

    def follow_through(self) -> None:
        """Do whatever the input has made due."""
        state = self.state
        if state.phase is not Phase.VOIDED:
            state.shrouded = tuple(
                b for b in state.shrouded if state.boxes[b].sight is not Sight.EMPTY
            )
        if state.phase in DEALT:
            if self.house.has_shoe and not state.shoe_up:
                self._note(Irregularity.SHOE_DOWN)
            for cause in doubts.box_doubts(state, self.hand):
                self._hold(cause)
        if state.phase is Phase.PAID and len(self.hand.burns) == 2 and not state.holds:
            second, third = (self.hand.burns[box].identity.card for box in Box)
            self._decide(Cue.IDENTIFIED, resolve(second, third, self.hand.odds))
        if state.phase is Phase.ENDED and state.boxes_empty and self.house.allows_new_hands:
            self._open_hand(Cue.CLEARED)
        if state.phase not in UNDECIDED:
            # No card in a box matters now, so none is remembered.
            state.boxes = {b: UNIDENTIFIED if s.identity else s for b, s in state.boxes.items()}

    def _press(self, button: Button) -> None:
        cue = Cue[button.name]
        if cue is Cue.DEAL and self.state.phase is Phase.PREFLOP and self.hand.deal_owed:
            self.hand.deal_owed = False
            return
        check_press(self.state, cue)
        reaction = response(self.state.phase, cue)
        if reaction is Reaction.HOLD:
            self._hold(Hold.BUTTON_OUT_OF_TURN)
        elif reaction is Reaction.PROMPT:
            box = self.state.awaited_box
            self.hand.end_prompted = True
            self.hand.ended_blind = box is not None and self.state.is_down(box)
        elif cue is Cue.DEAL:
            self._close_bets(cue)
        elif cue is Cue.NO_FLOP:
            self._no_flop()
        else:
            self._move(cue)
            if cue is Cue.FLOP:
                self.records.append(records.FlopDealt(self.hand.id))

    def _close_bets(self, cue: Cue) -> None:
        self._move(cue)
        self.hand.deal_owed = cue is Cue.DRAW
        self.hand.boxes_disturbed = any(self.state.has_stray(box) for box in Box)
        self.records.append(records.BetsClosed(self.hand.id, by_shoe=cue is Cue.DRAW))

    def _no_flop(self) -> None:
        # Otherwise a dealer could hand back the wagers of a hand that had a flop.
        if self.hand.boxes_disturbed or not self.state.boxes_empty:
            self._hold(Hold.NO_FLOP_IN_DOUBT)
        elif self.state.holds:
            raise RefusedError("the hand is held: press No flop after a supervisor resumes it")
        else:
            self._decide(Cue.NO_FLOP, return_wagers(Outcome.RETURNED, self.hand.odds))

    def _look_at(self, box: Box) -> None:
        state, sight = self.state, self.state.boxes[box].sight
        if box is state.awaited_box and sight is not Sight.FAULT:
            self.hand.ended_blind = False
        if box is state.awaited_box and sight is Sight.EMPTY:
            self.hand.box_ready = True
        elif box is state.awaited_box and sight.is_occupied and self.hand.box_ready:
            self._move(BURN_CUES[box])
        elif state.has_stray(box):
            self._note(STRAYS[box])
            self.hand.boxes_disturbed = True

    def _lock(self, box: Box, evidence: str | None) -> None:
        hand, identity = self.state.hand, self.state.boxes[box].identity
        if not (hand and identity and self.state.is_laid(box)) or box in hand.burns:
            return
        if doubts.could_be_burn(hand, box, identity):
            hand.burns[box] = Burn(identity, self.house.mint(), evidence)
            self.records.append(records.BurnLocked(hand.id, box, hand.burns[box]))
            if self.house.has_shoe and (cause := doubts.shoe_doubt(hand, box)):
                self._hold(cause)

    def _draw(self, identity: Identity) -> None:
        if self.state.phase is Phase.OPEN:
            self._close_bets(Cue.DRAW)
        # A card can be heard again as it leaves. Any later, and this is another deal.
        if self.state.phase in DEALT and identity not in self.hand.drawn[-2:]:
            if identity in self.hand.drawn:
                self._hold(Hold.DRAWN_TWICE)
            self.hand.drawn += (identity,)

    def _rule(self, ruling: Ruling) -> None:
        check_ruling(self.state, ruling)
        match ruling.action:
            case Action.RESUME:
                if Hold.NO_FLOP_IN_DOUBT in self.hand.holds:
                    self.hand.boxes_disturbed = False
                self.hand.holds = ()
                self.records.append(records.Resumed(self.hand.id, ruling))
            case Action.VOID:
                self.state.shrouded = tuple(Box)
                self._decide(Cue.VOID, return_wagers(Outcome.VOID, self.hand.odds), ruling)
            case Action.ENTER:
                second, third = ruling.burns
                self._decide(Cue.ENTER, resolve(second, third, self.hand.odds), ruling)
            case Action.CLOSE:
                if self.state.phase is Phase.OPEN:
                    self._decide(Cue.CLOSE, return_wagers(Outcome.RETURNED, self.hand.odds), ruling)
                else:
                    self._move(Cue.CLOSE)
                self.records.append(records.TableClosed(ruling))
            case Action.OPEN:
                if not self.house.allows_new_hands:
                    raise RefusedError("the disk is nearly full: free some space, then open")
                self.records.append(records.TableOpened(ruling))
                self._open_hand(Cue.OPEN)

    def _move(self, cue: Cue) -> None:
        state = self.state
        state.phase = MOVES[state.phase, cue]
        if hand := state.hand:
            box = state.awaited_box
            hand.box_ready = box is not None and state.boxes[box].sight is Sight.EMPTY
            hand.end_prompted &= cue is Cue.SECOND_BURN

    def _open_hand(self, cue: Cue) -> None:
        self.state.hand = Hand(self.house.mint(), dict(self.house.odds))
        self._move(cue)
        self.records.append(records.Opened(self.hand.id, self.hand.odds))
        for box in Box:
            self._look_at(box)

    def _decide(self, cue: Cue, result: Result, ruling: Ruling | None = None) -> None:
        hand = self.hand
        released = hand.burns if result.outcome is Outcome.RESOLVED else {}
        self.records.append(records.Decided(hand.id, result, released, hand.irregularities, ruling))
        hand.burns, hand.drawn, hand.holds = {}, (), ()
        self._move(cue)

    def _hold(self, cause: Hold) -> None:
        if cause not in self.hand.holds:
            self.hand.holds += (cause,)
            self._note(cause)
            self.records.append(records.Held(self.hand.id, cause))

    def _note(self, irregularity: Irregularity | Hold) -> None:
        if irregularity not in self.hand.irregularities:
            self.hand.irregularities += (irregularity,)
