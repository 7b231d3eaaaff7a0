"""What the boxes show: burns that are laid, read and lifted, and strays."""

from zotak_pi.game import records
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Button, Report, Sight
from zotak_pi.game.phases import UNDECIDED, Cue, Phase
from zotak_pi.game.places import Place
from zotak_pi.game.play import Play
from zotak_pi.game.shoe import shoe_doubt
from zotak_pi.game.state import Burn, Face, Hand, Hold, Irregularity

RELAY_SECONDS = 10
"""How long after End an unread burn may be out of sight, while it is turned up or laid again."""

STRAYS = {Place.BOX_2: Irregularity.STRAY_IN_BOX_2, Place.BOX_3: Irregularity.STRAY_IN_BOX_3}
READ_LATE = {
    Place.BOX_2: Irregularity.READ_LATE_IN_BOX_2,
    Place.BOX_3: Irregularity.READ_LATE_IN_BOX_3,
}


def look(play: Play, report: Report) -> None:
    state, box = play.state, report.place
    state.boxes[box] = report.sight.public
    if state.phase not in UNDECIDED:
        return
    hand = play.hand
    if box is state.awaited_box and report.sight is not Sight.FAULT and not hand.is_left_behind:
        hand.ended_blind = False
    if box in hand.burns:
        _follow_burn(play, report)
    elif report.sight is Sight.EMPTY:
        hand.box_ready |= box is state.awaited_box
    elif report.sight.is_occupied:
        is_burn = box is state.awaited_box and hand.box_ready and not hand.is_left_behind
        _lay(play, report) if is_burn else _stray(play, box)
    if report.sight is Sight.SEVERAL and state.phase is not Phase.OPEN and not hand.is_left_behind:
        play.hold(Hold.SEVERAL_CARDS)


def lose_sight(play: Play, box: Place, *, is_lifted: bool) -> None:
    """A burn that has locked can be laid back at any time, since it will be known again."""
    burn = play.hand.burns[box]
    play.change_burn(box, showing=None)
    if burn.card:
        return
    if play.state.phase is not Phase.PAID or not is_lifted:
        play.change_burn(box, lifted_at=None, is_lost=True)
    elif burn.lifted_at is None:
        play.change_burn(box, lifted_at=play.at.seconds)


def give_up_lifted_burns(play: Play) -> None:
    for box, burn in play.state.burns.items():
        if burn.lifted_at is not None and play.at.since(burn.lifted_at) > RELAY_SECONDS:
            play.change_burn(box, lifted_at=None, is_lost=True)


def doubts_in_boxes(hand: Hand) -> list[Hold]:
    """What the cards that the boxes show now have against the burns that locked."""
    causes = []
    for box, burn in hand.burns.items():
        if burn.showing:
            if burn.card and not burn.card.matches(burn.showing):
                causes.append(Hold.CARD_CHANGED)
            causes += _conflicts(hand, box, burn.showing)
    return causes


def _conflicts(hand: Hand, box: Place, card: Card) -> list[Hold]:
    """Why one deck could not hold this card as well as the other burn and the board."""
    others = [burn.card for each, burn in hand.burns.items() if each is not box and burn.card]
    found = {
        Hold.SAME_CARD: any(card == other for other in others),
        Hold.MIXED_DECKS: any(not card.shares_deck(other) for other in others),
        Hold.BURN_ON_BOARD: card in hand.board,
    }
    return [cause for cause, is_found in found.items() if is_found]


def _stray(play: Play, box: Place) -> None:
    hand = play.hand
    hand.boxes_disturbed = True
    hand.box_ready &= box is not play.state.awaited_box
    if not hand.is_left_behind:
        play.note(STRAYS[box])


def _lay(play: Play, report: Report) -> None:
    hand, box = play.hand, report.place
    hand.burns[box] = Burn(play.house.mint(), sealed=None)
    _follow_burn(play, report)
    # The seal is opened with the result, so it covers no card that cannot be this burn.
    card = hand.burns[box].card
    is_its_picture = play.took_face and card == report.card
    evidence = report.evidence.digest if report.evidence and is_its_picture else None
    play.change_burn(box, sealed=Face(card, evidence))
    play.took_evidence = evidence is not None
    play.move(Cue.BURN_LAID)
    play.records.append(records.BurnLaid(hand.id, box, hand.burns[box]))
    # An End that follows is a new press, however soon it comes after an early one.
    if (last := play.state.last_press) and last[0] is Button.END:
        play.state.last_press = None


def _follow_burn(play: Play, report: Report) -> None:
    hand, box = play.hand, report.place
    if not report.sight.is_occupied:
        lose_sight(play, box, is_lifted=report.sight is Sight.EMPTY)
        return
    burn = hand.burns[box]
    if hand.is_unproven and burn.card and burn.card.matches(report.card):
        hand.is_unproven, play.asks_again = False, True
    play.took_face = not (hand.is_left_behind or hand.is_unproven or burn.is_lost)
    card = report.card if play.took_face else None
    play.change_burn(box, showing=card, lifted_at=None)
    if card and not burn.card and not _conflicts(hand, box, card):
        _lock(play, report)
    for cause in doubts_in_boxes(hand):
        play.doubt(cause)


def _lock(play: Play, report: Report) -> None:
    box = report.place
    play.change_burn(box, card=report.card, evidence=report.evidence and report.evidence.digest)
    play.took_evidence = report.evidence is not None
    if play.state.phase is Phase.PAID:
        play.note(READ_LATE[box])
    if play.house.has_shoe and (cause := shoe_doubt(play.hand, box)):
        play.doubt(cause)
