"""The real table: a deck, the boxes, the players' bets, and what the controller is told of them."""

from dataclasses import dataclass, field

from tests import oracle
from tests.floor.script import BOXES, has_board

ROLES = ("first burn", "second burn", "turn", "third burn", "spare")
BOARD_ROLES = (1, 2, 3, 4, 5)
ACT_SECONDS = 1


@dataclass(eq=False)
class Poker:
    """One real hand."""

    has_flop: bool
    cards: dict
    stage: str = "waiting"
    has_flopped: bool = False
    deal_was_pressed: bool = False
    is_settled: bool = False
    off_deck: set = field(default_factory=set)
    shown: set = field(default_factory=set)
    """The cards that have lain on its board."""

    @property
    def burns(self):
        return [self.cards["second burn"], self.cards["third burn"]] if self.has_flop else []

    def has_dealt(self, role):
        """Whether the dealer could lay that card now. A settled hand's cards are gathered up."""
        return role in self.off_deck and not self.is_settled

    @property
    def is_live(self):
        return self.stage in ("dealt", "flop")


@dataclass
class SideBet:
    """One of the controller's hands."""

    poker: Poker
    """The first real hand that its wagers were meant for."""
    follows_no_flop: bool
    wagers: set = field(default_factory=set)
    """Each is the real hand that it was meant for, and whether its hole cards were out."""
    inputs: list = field(default_factory=list)
    result: dict | None = None


class Room:
    def __init__(self, controller, hands, rng):
        # No card comes twice in one run, so any card that is shown can be traced to its hand.
        deck = iter(rng.sample(oracle.CARDS, len(oracle.CARDS)))
        roles = ROLES + BOARD_ROLES * has_board(hands)
        self.hands = [Poker(each, dict(zip(roles, deck, strict=False))) for each in (*hands, False)]
        self.places, self.board = (*BOXES, *["board"] * has_board(hands)), []
        self.controller, self._number = controller, -1
        self.boxes, self.down = {box: [] for box in BOXES}, set()
        self.glaring, self.spoilt = set(), set()
        self._told, self._outages, self._off_seconds = dict.fromkeys(self.places, "empty"), 0, 0
        self.deal_was_signalled, self._last_press = False, None
        self.side_bets, self.faults, self.orders = {}, [], 0
        self._observe()

    @property
    def poker(self):
        return self.hands[max(self._number, 0)]

    @property
    def next_to_be_dealt(self):
        return (
            self.hands[self._number + (self.poker.stage == "over")]
            if self._number >= 0
            else self.poker
        )

    @property
    def last_dealt(self):
        """The hand in play, or between hands the one before."""
        return self.hands[max(self._number - (self.poker.stage == "betting"), 0)]

    @property
    def has_power(self):
        return not self._outages

    def act(self, kind, *what):
        getattr(self, f"_{kind.replace(' ', '_')}")(*what)

    def order(self, text):
        self.orders += 1
        self._tell(text)

    def _stage(self, stage):
        self._number += stage == "betting"
        self.poker.stage = stage
        self.poker.has_flopped |= stage == "flop"
        self.deal_was_signalled &= stage not in ("betting", "over")

    def _wait(self, seconds):
        if self.has_power:
            self._bet()
            self._tell(f"wait {seconds}")
        else:
            self._off_seconds += seconds

    def _press(self, button):
        self.poker.deal_was_pressed |= button == "deal"
        if self.has_power:
            self.deal_was_signalled = button in ("deal", "flop")
            self._last_press = button
            self._tell(button)
        self._wait_for_act()

    def _take(self, role):
        self.poker.off_deck.add(role)
        self._lift_card(role)

    def _lay(self, box, role):
        self._take(role)
        self.boxes[box].append(self.poker.cards[role])
        self._sense(box)

    def _lift(self, box):
        self.glaring -= set(self.boxes[box])
        self.boxes[box] = []
        self._sense(box)

    def _lift_card(self, role):
        for box, cards in self.boxes.items():
            if (card := self.poker.cards[role]) in cards:
                cards.remove(card)
                self._sense(box)

    def _street(self, count):
        if count == 3 and self.board:
            self._sweep()
        self.board = [self.poker.cards[role] for role in BOARD_ROLES[:count]]
        self.poker.shown |= set(self.board)
        self._sense("board")

    def _sweep(self):
        self.board = []
        self._sense("board")

    def _deal_again(self):
        cards = self.poker.cards
        cards[1], cards[2], cards[4], cards[5] = cards[4], cards[5], cards[1], cards[2]
        self._street(3)

    def _glare(self, role):
        self.glaring.add(self.poker.cards[role])

    def _spoil(self, role):
        self.spoilt.add(self.poker.cards[role])

    def _down(self, box):
        self.down.add(box)
        self._sense(box)

    def _up(self, box):
        self.down.discard(box)
        self._sense(box)

    def _off(self):
        self._outages += 1

    def _on(self):
        self._outages -= 1
        if self.has_power:
            self._told = {place: self._sight(place) for place in self.places}
            self._record(f"restart {self._off_seconds}", *map(" ".join, self._told.items()))
            self.controller.restart(self._off_seconds, self._told)
            self._off_seconds = 0
            self._observe()

    def _sight(self, box):
        if box in self.down:
            return "fault"
        if box == "board":
            return " ".join(self.board) or "empty"
        cards = self.boxes[box]
        if len(cards) != 1:
            return "several" if cards else "empty"
        return "unreadable" if cards[0] in self.glaring | self.spoilt else cards[0]

    def _sense(self, box):
        if self.has_power and (sight := self._sight(box)) != self._told[box]:
            self._told[box] = sight
            self._tell(f"{box} {sight}")
        self._wait_for_act()

    def _wait_for_act(self):
        self._off_seconds += 0 if self.has_power else ACT_SECONDS

    def _bet(self):
        """Players bet whenever the table invites them, and gladly once they have seen cards."""
        view = self.controller.view
        if view.betting_open:
            self.side_bets[view.hand].wagers.add((self.next_to_be_dealt, self.poker.is_live))
            if self.poker.is_live and self.deal_was_signalled:
                self.faults.append(("invited a late bet", None))

    def _tell(self, step):
        self._record(step)
        self.controller.play(step)
        self._observe()

    def _record(self, *steps):
        if (side_bet := self.side_bets.get(self.controller.view.hand)) and not side_bet.result:
            side_bet.inputs += steps

    def _observe(self):
        for kind, hand, data in self.controller.new_events():
            if kind == "zotak.hand.opened":
                self.side_bets[hand] = SideBet(self.next_to_be_dealt, self._last_press == "noflop")
            elif kind == "zotak.hand.result":
                self.side_bets[hand].result = data
                if (poker := self.side_bets[hand].poker).stage == "over":
                    poker.is_settled = True
        for hand, card in self.controller.cards_shown():
            owner = next(each for each in self.hands if card in each.cards.values())
            side_bet = self.side_bets[hand]
            if card in owner.shown:
                continue
            if not side_bet.result or card not in side_bet.result["burns"]:
                self.faults.append(("named a card that is not a published burn", None))
            elif owner.stage != "over":
                self.faults.append(("leaked a burn", side_bet))
