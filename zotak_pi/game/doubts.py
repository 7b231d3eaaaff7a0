"""What the boxes and the shoe can show that puts a result in doubt."""

from itertools import product

from zotak_pi.game.inputs import Box, Identity, Sight
from zotak_pi.game.state import Hand, Hold, Irregularity, State

SEEN_IN_THE_BOXES = (Hold.CARD_CHANGED, Hold.SAME_CARD, Hold.SEVERAL_CARDS, Hold.MIXED_DECKS)


def box_doubts(state: State, hand: Hand) -> list[Hold]:
    """The causes for a hold that lie in the boxes now."""
    known = {box: _identities(state, hand, box) for box in Box}
    across = list(product(*known.values()))
    doubts = {
        Hold.CARD_CHANGED: any(not each[0].matches(each[-1]) for each in known.values() if each),
        Hold.SAME_CARD: any(second.card == third.card for second, third in across),
        Hold.SEVERAL_CARDS: any(seen.sight is Sight.SEVERAL for seen in state.boxes.values()),
        Hold.MIXED_DECKS: any(not second.shares_deck(third) for second, third in across),
    }
    return [cause for cause, is_present in doubts.items() if is_present]


def could_be_burn(hand: Hand, box: Box, identity: Identity) -> bool:
    """Whether one deck could hold both this card and the other box's burn."""
    other = hand.burns.get(box.other)
    return not other or (
        other.identity.card != identity.card and identity.shares_deck(other.identity)
    )


def shoe_doubt(hand: Hand, box: Box) -> Hold | None:
    """What the shoe has against the burn that has just locked in this box."""
    if Irregularity.SHOE_DOWN in hand.irregularities:
        return None
    places = {
        each: at
        for each, burn in hand.burns.items()
        for at, drawn in enumerate(hand.drawn)
        if drawn.matches(burn.identity)
    }
    if box not in places:
        return Hold.BURN_NOT_DRAWN
    # Exactly one card, the turn, comes between the two burns.
    if len(places) == 2 and places[Box.THIRD] - places[Box.SECOND] != 2:
        return Hold.BURNS_OUT_OF_ORDER
    return None


def _identities(state: State, hand: Hand, box: Box) -> list[Identity]:
    """The card that locked in this box, and the card that it shows."""
    locked = hand.burns[box].identity if box in hand.burns else None
    return [identity for identity in (locked, state.boxes[box].identity) if identity]
