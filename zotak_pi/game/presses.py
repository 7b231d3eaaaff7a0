"""What the dealer's buttons do."""

from zotak_pi.game import records
from zotak_pi.game.inputs import Button
from zotak_pi.game.phases import DEALT, MOVES, Cue, Phase, Reaction, reaction
from zotak_pi.game.play import Play
from zotak_pi.game.refusals import RefusedError, check_press
from zotak_pi.game.results import Outcome, return_wagers
from zotak_pi.game.state import FlopWitness, Hold, Irregularity

REPEAT_SECONDS = 5
NEXT_HAND_SECONDS = 30
"""This long after an early End a Flop may be the next hand's, as may a Deal after the shoe's."""


def press(play: Play, button: Button) -> None:
    state = play.state
    before, state.last_press = state.last_press, (button, play.at.seconds)
    if before and before[0] is button and play.at.since(before[1]) <= REPEAT_SECONDS:
        play.is_repeat = True
        return
    check_press(state, button)
    state.off_seconds = 0
    state.void_had_flop &= button is Button.FLOP
    if state.is_left_behind:
        # The hand no longer tells where the poker stands, so the last button does.
        state.poker_is_live = button in (Button.DEAL, Button.FLOP)
    if (state.phase, button) in MOVES:
        _in_turn(play, button)
    else:
        _out_of_turn(play, button)


def _in_turn(play: Play, button: Button) -> None:
    match button:
        case Button.DEAL:
            play.close_bets(button)
        case Button.FLOP if play.state.sees_board:
            # Otherwise a first burn could follow an early press into box 2.
            play.hand.is_flop_unseen = True
        case Button.FLOP:
            take_flop(play, FlopWitness.BUTTON)
        case Button.NO_FLOP:
            _no_flop(play)
        case Button.END:
            play.move(button)
            play.state.poker_is_live, play.hand.end_pressed_at = False, play.at.seconds


def _out_of_turn(play: Play, button: Button) -> None:
    state = play.state
    if (
        button is Button.FLOP
        and state.shows_flop
        and state.phase in DEALT
        and not state.is_left_behind
    ):
        return  # The camera shows that it is still this hand's flop.
    match reaction(state.phase, button):
        case Reaction.DEAL_MISSED:
            _deal_missed(play, button)
        case Reaction.SECOND_DEAL:
            _second_deal(play)
        case Reaction.SECOND_FLOP if play.hand.end_pressed_at is None and not play.hand.holds:
            play.note(Irregularity.FLOP_DEALT_AGAIN)
        case Reaction.SECOND_FLOP | Reaction.LEAVE_BEHIND:
            play.hold(Hold.BUTTON_OUT_OF_TURN, button)
            play.leave_behind()
            play.state.poker_is_live = True
        case Reaction.HOLD:
            play.hold(Hold.BUTTON_OUT_OF_TURN, button)
        case Reaction.EARLY_END:
            _early_end(play)
        case Reaction.POKER_OVER:
            play.state.poker_is_live = False
        case Reaction.POKER_LIVE:
            play.state.poker_is_live = True


def take_flop(play: Play, witness: FlopWitness) -> None:
    ended_at = play.hand.end_pressed_at
    if ended_at is not None and play.at.since(ended_at) > NEXT_HAND_SECONDS:
        play.hold(Hold.BUTTON_OUT_OF_TURN, Button.END)
        play.leave_behind()
    _hold_for_second_deal(play)
    play.move(Button.FLOP if witness is FlopWitness.BUTTON else Cue.FLOP_SEEN)
    play.hand.flop_known_by, play.hand.is_flop_unseen = witness, False
    play.state.poker_is_live |= play.hand.is_left_behind
    play.records.append(records.FlopDealt(play.hand.id))


def _no_flop(play: Play) -> None:
    state, hand = play.state, play.hand
    # Otherwise a dealer could hand back the wagers of a hand that had a flop.
    if hand.boxes_disturbed or not state.boxes_empty:
        _hold_for_second_deal(play)
        play.hold(Hold.NO_FLOP_IN_DOUBT)
    elif hand.is_flop_unseen:
        play.hold(Hold.BUTTON_OUT_OF_TURN, Button.NO_FLOP)
    elif not hand.holds:
        state.poker_is_live = False
        play.decide(Button.NO_FLOP, return_wagers(Outcome.RETURNED, hand.odds))
    elif not hand.is_left_behind:
        raise RefusedError("the hand is held: press No flop after a supervisor resumes it")


def close_for_missed_deal(play: Play) -> None:
    """Players may have bet on their hole cards, so betting never opens again for this hand."""
    play.close_bets(Cue.DEAL_MISSED)
    play.note(Irregularity.DEAL_MISSED)


def _deal_missed(play: Play, button: Button) -> None:
    close_for_missed_deal(play)
    play.hold(Hold.BUTTON_OUT_OF_TURN, button)


def _second_deal(play: Play) -> None:
    """A misdeal, or a forgotten No flop. If this deal has no flop either, it makes no odds."""
    hand = play.hand
    since = hand.deal_owed_since
    is_owed = since is not None and (
        hand.owes_missed_deal or play.at.since(since) <= NEXT_HAND_SECONDS
    )
    hand.deal_owed_since = None
    if hand.end_pressed_at is not None or hand.holds:
        play.hold(Hold.BUTTON_OUT_OF_TURN, Button.DEAL)
    elif is_owed:
        return
    play.leave_behind()


def _hold_for_second_deal(play: Play) -> None:
    if play.hand.is_left_behind and not play.hand.holds:
        play.hold(Hold.BUTTON_OUT_OF_TURN, Button.DEAL)


def _early_end(play: Play) -> None:
    """It releases nothing, because the poker may be going on."""
    state, hand = play.state, play.hand
    if state.phase is Phase.OPEN and hand.boxes_disturbed:
        _deal_missed(play, Button.END)
    _hold_for_second_deal(play)
    hand.end_pressed_at = play.at.seconds
    hand.ended_blind |= (box := state.awaited_box) is not None and state.is_down(box)
    hand.ended_blind |= hand.is_flop_unseen
