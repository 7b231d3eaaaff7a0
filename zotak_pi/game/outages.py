"""What the table makes of the time for which it was not running."""

from zotak_pi.game.boxes import lose_sight
from zotak_pi.game.inputs import Restart, Sight
from zotak_pi.game.phases import UNDECIDED, Phase
from zotak_pi.game.places import BOXES
from zotak_pi.game.play import Play
from zotak_pi.game.state import BoardCamera, Hold, Irregularity

OUTAGE_SECONDS = 10
"""In any longer time, one hand may have ended and another begun."""
OUTAGES_SECONDS = 30
"""The same for brief outages added up, if no button is heard between them."""


def restart(play: Play, gap: Restart) -> None:
    state = play.state
    state.boxes = dict.fromkeys(BOXES, Sight.FAULT)
    state.board = ()
    state.board_camera = BoardCamera.STARTING if play.house.has_board else BoardCamera.NONE
    for box in state.burns:
        lose_sight(play, box, is_lifted=False)
    state.off_seconds += gap.off_seconds or 0
    is_brief = gap.off_seconds is not None and gap.off_seconds <= OUTAGE_SECONDS
    is_brief &= state.off_seconds <= OUTAGES_SECONDS
    # A table that has never dealt has no poker to fall out of step with.
    if not is_brief and (state.hand or state.poker_is_live):
        _outage(play)


def judge_outage(play: Play) -> None:
    """Hold the hand if the boxes show that it is not the one that was being played.

    Until End, only empty boxes can show that. Which card lies there is a secret.
    """
    state, hand = play.state, play.hand
    sights = [state.boxes[box] for box in hand.burns]
    hand.awaits_boxes &= not any(sight.is_occupied for sight in sights)
    are_cleared = hand.awaits_boxes and Sight.FAULT not in sights
    is_disproved = hand.is_unproven and state.phase is Phase.PAID and Sight.FAULT not in sights
    if are_cleared or is_disproved:
        play.hold(Hold.OUTAGE)
        play.leave_behind()


def _outage(play: Play) -> None:
    state = play.state
    state.last_press, state.off_seconds = None, 0
    # The supervisor who opens a closed table can see whether a hand is being played.
    state.poker_is_live |= state.phase is not Phase.CLOSED
    if state.phase not in UNDECIDED:
        return
    hand = play.hand
    if play.house.has_shoe and state.phase is not Phase.OPEN:
        play.note(Irregularity.SHOE_DOWN)
    if hand.is_left_behind:
        play.hold(Hold.OUTAGE)
    else:
        hand.awaits_boxes = hand.is_unproven = True
