"""The real table: the decks, the boxes, the players' bets, and what the controller is told."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tests import oracle
from tests.floor.script import BOXES, BURN_OF

ACT_SECONDS = 1
FLOP = ("flop 1", "flop 2", "flop 3")
DEALING_ORDER = ("first burn", *FLOP, "second burn", "turn", "third burn", "river")
ROLES = (*DEALING_ORDER, "spare", "next card")
"""`next card` takes the turn's place on the board when the turn has been laid in a box."""


class Kind(NamedTuple):
    """A table's sensors. One with a shoe reads tags, so it can tell its two decks apart."""

    has_board: bool = False
    has_shoe: bool = False


@dataclass(eq=False)
class Poker:
    """One real hand."""

    has_flop: bool
    cards: dict
    hole_cards: list
    stub: list
    stage: str = "waiting"
    has_flopped: bool = False
    deal_was_pressed: bool = False
    is_settled: bool = False
    had_side_bet: bool = False
    off_deck: set = field(default_factory=set)
    """The roles of the cards that have been dealt."""

    @classmethod
    def shuffled(cls, rng, has_flop, deck, players, second_burn=None):
        cards = [f"{card}{deck}" for card in rng.sample(oracle.CARDS, len(oracle.CARDS))]
        if second_burn:
            cards.remove(f"{second_burn}{deck}")
            cards.insert(ROLES.index("second burn"), f"{second_burn}{deck}")
        rest, holes = cards[len(ROLES) :], 2 * players
        return cls(
            bool(has_flop), dict(zip(ROLES, cards, strict=False)), rest[:holes], rest[holes:]
        )

    @property
    def burns(self):
        return [self.cards[role][:2] for role in BURN_OF.values()] * self.has_flop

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
    wagers: set = field(default_factory=set)
    """Each is the real hand that it was meant for, and whether its hole cards were out."""
    inputs: list = field(default_factory=list)
    """Each is a time in seconds, and the words of a scenario's step."""
    laid: dict = field(default_factory=dict)
    """Each card that was put in a box meanwhile, and the real hand that first put it there."""
    shown: set = field(default_factory=set)
    """The cards that lay face up on the board meanwhile."""
    result: dict | None = None
    burns_were_out: bool = False
    """A real burn had been dealt when its result came."""
    needed_a_supervisor: bool = False


class Room:
    def __init__(self, controller, pokers, kind, cashier=None):
        self.controller, self.hands, self.kind, self._cashier = controller, pokers, kind, cashier
        self._number, self._seconds = -1, 0
        self.places, self.board = (*BOXES, *["board"] * kind.has_board), []
        self.boxes, self.down = {box: [] for box in BOXES}, set()
        self.glaring, self.spoilt = set(), set()
        self._told, self._outages, self._off_seconds = dict.fromkeys(self.places, "empty"), 0, 0
        self.deal_was_signalled = False
        self.side_bets, self.faults = {}, []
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
    def side_bet(self):
        return self.side_bets.get(self.controller.hand)

    @property
    def has_power(self):
        return not self._outages

    @property
    def _sees_board(self):
        return self.kind.has_board and "board" not in self.down

    @property
    def calls(self):
        return sum(side_bet.needed_a_supervisor for side_bet in self.side_bets.values())

    def act(self, kind, *what):
        getattr(self, f"_{kind.replace(' ', '_')}")(*what)

    def order(self, text):
        self._tell(text)

    def _stage(self, stage):
        self._number += stage == "betting"
        self.poker.stage = stage
        self.poker.has_flopped |= stage == "flop"
        self.deal_was_signalled &= stage not in ("betting", "over")
        if stage == "dealt":
            self._draw(self.poker.hole_cards)
        elif stage == "flop":
            self._deal_up_to(FLOP[-1])

    def _wait(self, seconds):
        if self.has_power:
            self._bet()
            self._tell(f"wait {seconds}")
        else:
            self._off_seconds += seconds
        self._seconds += seconds

    def _press(self, button):
        self.poker.deal_was_pressed |= button == "deal"
        if self.has_power:
            self.deal_was_signalled = button in ("deal", "flop")
            self._tell(button)
        self._wait_for_act()

    def _draw(self, cards):
        if self.kind.has_shoe and self.has_power and cards:
            self._tell(f"draw {' '.join(cards)}")

    def _deal_up_to(self, role):
        due = DEALING_ORDER[: DEALING_ORDER.index(role) + 1] if role in DEALING_ORDER else ()
        self._draw([self.poker.cards[each] for each in due if each not in self.poker.off_deck])
        self.poker.off_deck.update(due)

    def _take(self, role):
        self._deal_up_to(role)
        self._lift_card(role)

    def _lay(self, box, role):
        self._take(role)
        self._put(box, [self.poker.cards[role]])

    def _put(self, box, cards):
        self.boxes[box] += cards
        if self.side_bet:
            for card in cards:
                self.side_bet.laid.setdefault(card[:2], self.poker)
        self._sense(box)

    def _lift(self, box):
        self.glaring -= set(self.boxes[box])
        self._leave(box, [])

    def _leave(self, box, cards):
        self.boxes[box] = cards
        self._sense(box)

    def _lift_card(self, role):
        for box, cards in self.boxes.items():
            if (card := self.poker.cards[role]) in cards:
                self._leave(box, [each for each in cards if each != card])

    def _muck(self, box, count=2):
        self._put(box, self.poker.hole_cards[:count])

    def _unmuck(self, box):
        self._leave(box, [card for card in self.boxes[box] if card not in self.poker.hole_cards])

    def _street(self, count):
        poker = self.poker
        if count == 3 and self.board:
            self._sweep()
        is_turn_in_a_box = poker.cards["turn"] in self.boxes["box3"]
        roles = (*FLOP, "next card" if is_turn_in_a_box else "turn", "river")[:count]
        self._deal_up_to(roles[-1])
        self._show([poker.cards[role] for role in roles])

    def _show(self, cards):
        self.board = [card[:2] for card in cards] * self.kind.has_board
        if self.side_bet:
            self.side_bet.shown.update(self.board)
        self._sense("board")

    def _sweep(self):
        self._show([])

    def _show_hole_cards(self, kept, count):
        self._show(self.board[:kept] + self.poker.hole_cards[:count])

    def _run_out(self, kept, count):
        """Burn, and deal more cards from the stub in place of all but the first `kept`."""
        burn, *cards = (self.poker.stub.pop() for _ in range(count + 1))
        self._draw([burn, *cards])
        self._show(self.board[:kept] + cards)

    def _spread(self, count):
        self._show(self.poker.stub[:count])

    def _draw_stub(self, count):
        self._draw([self.poker.stub.pop() for _ in range(count)])

    def _draw_next_deck(self, count):
        self._draw(self.next_to_be_dealt.stub[:count])

    def _deal_afresh(self):
        """A misdeal. Half of the hole cards happen to come again."""
        holes, stub = self.poker.hole_cards, self.poker.stub
        holes[1::2] = [stub.pop() for _ in holes[1::2]]
        self._draw(holes)

    def _deal_again(self):
        cards, stub = self.poker.cards, self.poker.stub
        cards |= {role: stub.pop() for role in FLOP[:2]}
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
        if box in self.places and self.has_power and (sight := self._sight(box)) != self._told[box]:
            self._told[box] = sight
            self._tell(f"{box} {sight}")
        self._wait_for_act()

    def _wait_for_act(self):
        self._off_seconds += 0 if self.has_power else ACT_SECONDS

    def _bet(self):
        """Players bet whenever the table invites them, and gladly once they have seen cards."""
        if self.controller.takes_bets:
            self.side_bet.wagers.add((self.next_to_be_dealt, self.poker.is_live))
            if self.poker.is_live and self.deal_was_signalled:
                self.faults.append(("invited a late bet", None))

    def _tell(self, step):
        self._record(step)
        self.controller.play(step)
        self._seconds += ACT_SECONDS
        self._observe()

    def _record(self, *steps):
        if (side_bet := self.side_bet) and not side_bet.result:
            side_bet.inputs += [(self._seconds, step) for step in steps]

    def _observe(self):
        for kind, hand, data in self.controller.new_events():
            if kind == "zotak.hand.opened":
                self.side_bets[hand] = SideBet(self.next_to_be_dealt, shown=set(self.board))
                self.side_bets[hand].inputs += [(0, "board empty")] * self._sees_board
            elif kind == "zotak.hand.result":
                self._note_result(self.side_bets[hand], data)
        if self.controller.is_calling and self.side_bet:
            self.side_bet.needed_a_supervisor = True
        for hand, card in self.controller.cards_shown():
            self._check_named(self.side_bets[hand], card)
        if self._cashier:
            self._cashier.read(self.controller.view)

    def _note_result(self, side_bet, result):
        poker, side_bet.result = side_bet.poker, result
        side_bet.burns_were_out = "second burn" in poker.off_deck
        if poker.stage == "over":
            poker.is_settled = True
            poker.had_side_bet |= bool(side_bet.wagers) and result["burns"] == poker.burns

    def _check_named(self, side_bet, card):
        if side_bet.result and card in side_bet.result["burns"]:
            is_right = side_bet.result["burns"] == side_bet.poker.burns
            owner = side_bet.poker if is_right else side_bet.laid.get(card, side_bet.poker)
            if owner.is_live:
                self.faults.append(("leaked a burn", side_bet))
        elif card not in side_bet.shown and card not in self.board:
            self.faults.append(("named a card that is not a published burn", None))
