"""What the community cards say: that the flop is dealt, and that each burn came in its turn."""

from zotak_pi.game import presses
from zotak_pi.game.boxes import doubts_in_boxes
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import FLOP_CARDS, Board, Report, Sight
from zotak_pi.game.phases import DEALT, Phase
from zotak_pi.game.play import Play
from zotak_pi.game.state import BoardCamera, FlopWitness, Hold, Irregularity

RACE_SECONDS = 2
"""A burn may be reported this long after the card that follows it, if a hand was over its box."""
CARDS_TO_KNOW_AGAIN = 2
"""A board that was swept is the same one only if this many of its cards are named again."""


def watch(play: Play, report: Report) -> None:
    state = play.state
    was_blind = state.board_camera is BoardCamera.DOWN
    was_bare = state.board_camera is BoardCamera.UP and not state.shows_flop
    state.board_camera = BoardCamera.DOWN if report.sight is Sight.FAULT else BoardCamera.UP
    state.board = report.board
    if state.shows_flop and state.phase is Phase.OPEN:
        presses.close_for_missed_deal(play)
        play.hold(Hold.BOARD_BEFORE_DEAL)
    if state.shows_flop and state.phase is Phase.PREFLOP:
        presses.take_flop(play, FlopWitness.BOARD)
        state.last_press = None  # A Deal after the flop is no repeat of the one before it.
    if state.phase in DEALT and not state.is_left_behind:
        _follow(play, report, was_blind=was_blind)
    elif was_bare and state.shows_flop and state.phase is not Phase.CLOSED:
        state.poker_is_live = True


def hold_if_astray(play: Play) -> None:
    """Before each input, since it is time that raises this doubt."""
    hand = play.state.hand
    if not hand or hand.board_ahead_since is None:
        return
    # After a reboot the seconds count afresh.
    if not 0 <= play.at.since(hand.board_ahead_since) <= RACE_SECONDS:
        hand.board_ahead_since, hand.board_excused = None, len(hand.board)
        play.hold(Hold.BURN_ASTRAY)


def keep_count(play: Play) -> None:
    """After each input: the turn needs one burn before it, and the river two."""
    state, hand = play.state, play.hand
    if state.board_camera is BoardCamera.DOWN:
        play.note(Irregularity.BOARD_DOWN)
    box = state.awaited_box
    is_ahead = len(hand.board) > max(FLOP_CARDS + len(hand.burns), hand.board_excused)
    if not is_ahead or not box or state.is_down(box) or hand.is_left_behind:
        hand.board_ahead_since = None
    elif hand.board_ahead_since is None:
        hand.board_ahead_since = play.at.seconds


def _follow(play: Play, report: Report, *, was_blind: bool) -> None:
    state, hand = play.state, play.hand
    if not state.shows_flop:
        hand.is_swept |= report.sight is not Sight.FAULT and state.phase is not Phase.PREFLOP
        return
    play.took_face = True
    if _is_another_board(hand.board, report.board, is_swept=hand.is_swept):
        play.hold(Hold.BOARD_DEALT_AGAIN)
        play.leave_behind()
        state.poker_is_live = True
        return
    hand.is_swept = False
    if state.phase is Phase.PAID:
        return  # The poker is over, so any new card was only shown.
    # A camera that has just come back cannot tell which of the two came first.
    if not was_blind and _is_turn_after_third_burn(play):
        play.hold(Hold.TURN_AFTER_THIRD_BURN)
    else:
        _take(play, report)


def _is_another_board(known: Board, seen: Board, *, is_swept: bool) -> bool:
    if is_swept and not _is_known_again(known, seen):
        return True
    has_strangers = bool(_named(seen) - _named(known))
    return has_strangers and len(_named(known[:FLOP_CARDS] + seen)) > len(seen)


def _is_known_again(known: Board, seen: Board) -> bool:
    """A card of the flop that has lost its name may be another card."""
    shared = _named(known) & _named(seen)
    return len(shared) >= CARDS_TO_KNOW_AGAIN and _named(known[:FLOP_CARDS]) <= shared


def _is_turn_after_third_burn(play: Play) -> bool:
    """Either box 3 holds some other card, or this is the mucked turn, which is never published."""
    hand, count = play.hand, len(play.state.board)
    return len(hand.burns) == 2 and count == FLOP_CARDS + 1 > max(
        len(hand.board), hand.board_excused
    )


def _take(play: Play, report: Report) -> None:
    hand, before = play.hand, play.hand.board
    if len(_named(before + report.board)) > max(len(before), len(report.board)):
        play.note(Irregularity.BOARD_CARD_DEALT_AGAIN)
        hand.board = report.board
    else:
        hand.board = _merged(before, report.board)
    if hand.board != before and report.evidence and len(report.board) == len(hand.board):
        hand.board_evidence, play.took_evidence = report.evidence.digest, True
    if any(burn.card in _named(hand.board) for burn in hand.burns.values()):
        play.doubt(Hold.BURN_ON_BOARD)
    for cause in doubts_in_boxes(hand):
        play.doubt(cause)


def _merged(known: Board, seen: Board) -> Board:
    """A card keeps the place that it was dealt in, and its name once it has one."""
    merged = [*known, *[None] * (len(seen) - len(known))]
    for place, card in enumerate(seen):
        if card and card not in merged:
            free = [at for at, each in enumerate(merged) if not each]
            merged[place if place in free else free[-1]] = card
    return tuple(merged)


def _named(board: Board) -> set[Card]:
    return {card for card in board if card}
