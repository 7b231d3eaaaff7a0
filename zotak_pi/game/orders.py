"""What a supervisor's orders do."""

from zotak_pi.game import records
from zotak_pi.game.inputs import Action, Order
from zotak_pi.game.phases import Phase
from zotak_pi.game.places import BOXES
from zotak_pi.game.play import Play
from zotak_pi.game.records import SignOff
from zotak_pi.game.refusals import RefusedError, check_order, contradiction
from zotak_pi.game.results import Outcome, resolve, return_wagers
from zotak_pi.game.state import Hold, Irregularity


def obey(play: Play, order: Order, supervisor: str) -> None:
    check_order(play.state, order)
    sign_off = SignOff(supervisor, order.reason)
    if order.action is not Action.CORRECT:
        # The dealer may be told to press a button again at once.
        play.state.last_press, play.state.off_seconds = None, 0
    match order.action:
        case Action.RESUME:
            _resume(play, sign_off)
        case Action.VOID:
            if order.is_outcome_unknown:
                play.note(Irregularity.OUTCOME_UNKNOWN)
            _void(play, sign_off)
        case Action.ENTER:
            _enter(play, order, sign_off)
        case Action.CORRECT:
            _correct(play, order, sign_off)
        case Action.CLOSE:
            if play.state.phase is Phase.OPEN:
                play.decide(Action.CLOSE, return_wagers(Outcome.RETURNED, play.hand.odds), sign_off)
            else:
                play.move(Action.CLOSE)
            play.records.append(records.TableClosed(sign_off))
        case Action.OPEN:
            if not play.house.allows_new_hands:
                raise RefusedError("the disk is nearly full: free some space, then open")
            play.state.deck_in_doubt = False
            play.move(Action.OPEN)
            play.records.append(records.TableOpened(sign_off))
        case Action.VOUCH:
            play.state.void_cards_in = ()
            play.records.append(records.Vouched(sign_off))


def _resume(play: Play, sign_off: SignOff) -> None:
    """The supervisor says that the poker stands where the table does."""
    state, hand = play.state, play.hand
    if Hold.NO_FLOP_IN_DOUBT in hand.holds or state.phase is Phase.OPEN:
        hand.boxes_disturbed = False
    # These are the holds for which the supervisor has seen to the cards in the boxes.
    if Hold.SEVERAL_CARDS in hand.holds or Hold.BURN_OUT_OF_SIGHT in hand.holds:
        for box in hand.burns:
            if state.boxes[box].is_occupied:
                play.change_burn(box, is_lost=False)
    if hand.is_left_behind:
        state.poker_is_live = state.phase not in (Phase.OPEN, Phase.PAID)
    if state.phase is not Phase.PAID:
        hand.end_pressed_at = None
    if Hold.BOARD_DEALT_AGAIN in hand.holds:
        hand.board, hand.board_evidence = (), None
    hand.is_swept = hand.is_flop_unseen = False
    hand.board_excused = max(len(state.board), len(hand.board))
    hand.holds, hand.out_of_turn, hand.is_left_behind = (), (), False
    play.asks_again = True
    play.records.append(records.Resumed(hand.id, sign_off))


def _void(play: Play, sign_off: SignOff) -> None:
    state = play.state
    _doubt_deck(play)
    state.void_cards_in = BOXES
    state.void_had_flop = (
        state.phase in (Phase.FLOP, Phase.TURN, Phase.RIVER) and not state.is_left_behind
    )
    state.poker_is_live |= state.phase is Phase.OPEN
    play.decide(Action.VOID, return_wagers(Outcome.VOID, play.hand.odds), sign_off)


def _enter(play: Play, order: Order, sign_off: SignOff) -> None:
    hand = play.hand
    _doubt_deck(play)
    if contradiction(play.state, order.burns):
        play.note(Irregularity.ENTERED_AGAINST_SENSOR)
    # The burns are turned up, so their poker is over. The next hand's may not be.
    play.state.poker_is_live &= hand.is_left_behind or hand.is_unproven
    second, third = order.burns
    play.decide(Action.ENTER, resolve(second, third, hand.odds), sign_off)


def _correct(play: Play, order: Order, sign_off: SignOff) -> None:
    if not order.hand or not (odds := play.house.odds_paid(order.hand)):
        raise RefusedError("no hand with that id has a result to correct: check the history")
    if order.outcome is Outcome.RESOLVED:
        result = resolve(order.burns[0], order.burns[1], odds)
    else:
        result = return_wagers(order.outcome, odds)
    play.records.append(records.Corrected(order.hand, result, sign_off))


def _doubt_deck(play: Play) -> None:
    """A card that the table always fails on is a marked card.

    A dead tag looks like an empty box. That a burn is unread may be said only after End.
    """
    state, hand = play.state, play.hand
    box = state.awaited_box
    is_unseen = box is not None and not state.is_down(box) and not hand.is_left_behind
    is_unread = state.phase is Phase.PAID and any(not burn.card for burn in hand.burns.values())
    if is_unread or (is_unseen and (play.house.reads_tags or hand.end_pressed_at is not None)):
        play.note(Irregularity.DECK_IN_DOUBT)
        state.deck_in_doubt = True
