"""Plays one input against the hand. The game is this function."""

from zotak_pi.game import board, boxes, orders, outages, presses, records, shoe
from zotak_pi.game.inputs import Button, Input, Order, Report, Restart, Sight
from zotak_pi.game.phases import DEALT, UNDECIDED, Cue, Phase
from zotak_pi.game.places import Place
from zotak_pi.game.play import House, Play
from zotak_pi.game.results import resolve
from zotak_pi.game.state import Hold, Irregularity, State


def advance(state: State, happened: Input, house: House) -> Play:
    """Raises `RefusedError` if the input is not allowed. The given state is never changed."""
    play = Play(state.copy(), house, happened.at)
    boxes.give_up_lifted_burns(play)
    board.hold_if_astray(play)
    match what := happened.what:
        case Button():
            presses.press(play, what)
        case Report(place=Place.SHOE):
            shoe.listen(play, what)
        case Report(place=Place.BOARD):
            board.watch(play, what)
        case Report():
            boxes.look(play, what)
        case Order():
            orders.obey(play, what, supervisor=happened.source)
        case Restart():
            outages.restart(play, what)
    if play.state.phase in UNDECIDED:
        _follow_hand(play)
    if play.state.phase not in UNDECIDED:
        _follow_table(play)
    return play


def _follow_hand(play: Play) -> None:
    state, hand = play.state, play.hand
    if hand.awaits_boxes or hand.is_unproven:
        outages.judge_outage(play)
    if state.phase in DEALT and play.house.has_shoe and not state.shoe_up:
        play.note(Irregularity.SHOE_DOWN)
    if state.phase in DEALT:
        board.keep_count(play)
    if state.phase is not Phase.PAID:
        return
    if any(burn.is_lost for burn in hand.burns.values()):
        play.doubt(Hold.BURN_OUT_OF_SIGHT)
    for cause in hand.doubts:
        play.hold(cause)
    hand.doubts = ()
    # Custody: a card that was lifted may have been the turn, laid there by mistake.
    shown = [burn.card for burn in hand.burns.values() if burn.card and burn.is_shown]
    if len(shown) == 2 and not hand.holds:
        play.decide(Cue.BURNS_SHOWN, resolve(shown[0], shown[1], hand.odds))


def _follow_table(play: Play) -> None:
    state = play.state
    if state.phase in (Phase.VOIDED, Phase.SITTING_OUT) and not state.poker_is_live:
        play.move(Cue.POKER_OVER)
    if state.phase is Phase.ENDED and state.poker_is_live:
        play.move(Cue.POKER_LIVE)
        play.records.append(records.SatOut())
    if state.void_cards_in and state.phase is not Phase.VOIDED:
        state.void_cards_in = tuple(
            box for box in state.void_cards_in if state.boxes[box] is not Sight.EMPTY
        )
    if state.phase is Phase.ENDED and state.is_cleared and play.house.allows_new_hands:
        play.open_hand()
