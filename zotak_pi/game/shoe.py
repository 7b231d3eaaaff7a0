"""The shoe, which witnesses the first card of the deal and the order of the burns."""

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Report, Sight
from zotak_pi.game.phases import DEALT, Cue, Phase
from zotak_pi.game.places import Place
from zotak_pi.game.play import Play
from zotak_pi.game.state import Hand, Hold, Irregularity


def listen(play: Play, report: Report) -> None:
    play.state.shoe_up = report.sight is not Sight.FAULT
    if report.card:
        _draw(play, report.card)


def shoe_doubt(hand: Hand, box: Place) -> Hold | None:
    """What the shoe has against the burn that has just locked in this box."""
    if Irregularity.SHOE_DOWN in hand.irregularities:
        return None
    order = {
        each: at
        for each, burn in hand.burns.items()
        for at, drawn in enumerate(hand.drawn)
        if drawn.matches(burn.card)
    }
    if box not in order:
        return Hold.BURN_NOT_DRAWN
    # Exactly one card, the turn, comes between the two burns.
    if len(order) == 2 and order[Place.BOX_3] - order[Place.BOX_2] != 2:
        return Hold.BURNS_OUT_OF_ORDER
    return None


def _draw(play: Play, card: Card) -> None:
    state = play.state
    if state.phase is Phase.OPEN:
        play.close_bets(Cue.DRAW)
    # A card can be heard again as it leaves the shoe.
    if state.phase in DEALT and any(map(card.matches, play.hand.drawn[-2:])):
        return
    state.poker_is_live = True
    if state.phase not in DEALT:
        return
    hand = play.hand
    if not hand.is_left_behind and (cause := _sign_of_next_deal(hand, state.phase, card)):
        play.hold(cause)
        play.leave_behind()
    if hand.is_left_behind:
        play.note(Irregularity.SHOE_DOWN)
    else:
        hand.drawn += (card,)
        play.took_face = True


def _sign_of_next_deal(hand: Hand, phase: Phase, card: Card) -> Hold | None:
    if phase is Phase.PAID:
        return Hold.DRAWN_AFTER_END
    if not all(map(card.shares_deck, hand.drawn)):
        return Hold.MIXED_DECKS
    return Hold.DRAWN_TWICE if card in hand.drawn else None
