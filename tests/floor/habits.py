"""What competent dealers really do in a night. None of it is a mistake in the poker.

Nothing here knows the product. The rates are assumptions: no real table has been watched.
"""

from tests.floor.script import BOXES, BURN_OF

RATES = {
    # Of all hands
    "the deck is washed across the boxes": 0.25,
    "the muck rests on a box": 0.05,
    "a new deck is spread face up": 0.01,
    "cards are drawn for the button": 0.005,
    "the table takes a break": 0.01,
    "the shoe hears the stub or the next deck": 0.6,
    # Of the hands that end before the river
    "rabbit cards are shown": 0.03,
    # Of the hands with a flop
    "an all-in is dealt fast": 0.1,
    "the burns are swept just before End": 0.25,
    "End is pressed during the sweep": 0.1,
    # Of those all-ins
    "the board is run twice": 0.2,
    # Of the hands that reach the river
    "hole cards join the board at showdown": 0.3,
}
RARE = 1 / 3000
NEED_A_PERSON = {
    "the muck rests on the box whose burn is due": RARE,
    "the burns are picked up one by one before End": RARE,
    "a rabbit flop is dealt before No flop": RARE,
    "the mucked turn is turned up before End": RARE,
    "a hole card is shown in the next street's place": RARE,
}
"""The floor manual asks dealers not to do these. Each rate is of the hands that allow it."""
LAST_STREETS = (0,) * 7 + (3,) * 4 + (4,) * 3 + (5,) * 6
"""How many cards the board comes to, each entry as likely as the others."""


class Dealer:
    """Deals one hand at a time, as acts for the room."""

    def __init__(self, rng, has_board, rates):
        self._rng, self._has_board, self._rates = rng, has_board, rates

    def hand(self, last_street):
        self._muck_at = self._does("the muck rests on a box") and self._rng.choice((1, 3, 4, 5))
        self._stub_at = self._does("the shoe hears the stub or the next deck") and self._rng.choice(
            ("before the press", "after the press", "after clearing")
        )
        yield ("stage", "betting")
        yield from self._between_hands()
        yield from (self._wait(15, 30), ("press", "deal"), ("stage", "dealt"))
        yield from self._betting_round(1)
        yield from self._streets(last_street) if last_street else self._no_flop()
        yield from self._stub("after clearing")

    def _between_hands(self):
        rng = self._rng
        for habit, seconds in (
            ("the table takes a break", 900),
            ("a new deck is spread face up", 20),
        ):
            if self._does(habit):
                yield from (("spread", 5), *(("muck", box) for box in BOXES), ("wait", seconds))
                yield from (("sweep",), *(("lift", box) for box in BOXES))
        if self._does("cards are drawn for the button"):
            yield from (("draw stub", 9), ("spread", rng.randint(0, 2)), ("wait", 20), ("sweep",))
        if self._does("the deck is washed across the boxes"):
            for box in rng.choices(BOXES, k=rng.randint(1, 4)):
                yield from (("muck", box, rng.randint(1, 2)), self._wait(0, 3), ("lift", box))

    def _betting_round(self, street, is_fast=False):
        if street == self._muck_at:
            due = {3: "box2", 4: "box3"}.get(street)
            box = self._rng.choice([box for box in BOXES if box != due])
            yield from self._muck_on(box)
        if not is_fast:
            yield self._wait(10, 60)

    def _muck_on(self, box):
        return ("muck", box), self._wait(1, 8), ("unmuck", box)

    def _no_flop(self):
        yield ("stage", "over")
        is_early = self._does("a rabbit flop is dealt before No flop")
        yield from [("run out", 0, 3)] * is_early
        yield from (*self._stub("before the press"), ("press", "noflop"))
        if not is_early and self._does("rabbit cards are shown"):
            yield from (self._wait(0, 5), ("run out", 0, 3), ("wait", 5))
        yield from (("sweep",), *self._stub("after the press"))

    def _streets(self, last):
        is_fast = self._does("an all-in is dealt fast")
        is_rabbit = last < 5 and not is_fast and self._does("rabbit cards are shown")
        rabbit_at = is_rabbit and self._rng.choice(("with the burns", "after End"))
        last = 5 if is_fast else last
        yield from (("stage", "flop"), ("street", 3) if self._has_board else ("press", "flop"))
        if self._does("the muck rests on the box whose burn is due"):
            yield from self._muck_on("box2")
        for box, street in zip(BOXES, (4, 5), strict=True):
            if street - 1 <= last:
                yield from self._betting_round(street - 1, is_fast)
            if street - 1 == last and self._does("a hole card is shown in the next street's place"):
                yield from (("show hole cards", last, 1), ("wait", 5))
            yield ("lay", box, BURN_OF[box])
            yield from [("street", street)] * (street <= last or rabbit_at == "with the burns")
        if last == 3 and self._does("the mucked turn is turned up before End"):
            yield ("street", 4)
        if last == 5:
            yield from self._showdown(is_fast)
        yield from (self._wait(3, 15), ("stage", "over"), *self._stub("before the press"))
        yield from self._ending(last, has_rabbit=rabbit_at == "after End")

    def _showdown(self, is_fast):
        rng = self._rng
        yield from self._betting_round(5, is_fast)
        if is_fast and self._does("the board is run twice"):
            kept = rng.choice((0, 3, 4))
            yield from (("wait", 5), ("show hole cards", kept, 0))
            yield from [("run out", 0, 3)] * (kept == 0)
            yield from (("run out", count, 1) for count in range(max(kept, 3), 5))
        if self._does("hole cards join the board at showdown"):
            count = rng.randint(1, 2)
            yield ("show hole cards", 5 - count, count)

    def _ending(self, last, has_rabbit):
        rng, end = self._rng, ("press", "end")
        lifts = [("lift", box) for box in rng.sample(BOXES, 2)]
        if self._does("the burns are picked up one by one before End"):
            acts = [lifts[0], ("wait", 3), lifts[1], end]
        elif self._does("the burns are swept just before End"):
            acts = [*lifts, self._wait(0, 8), end]
        elif self._does("End is pressed during the sweep"):
            acts = [lifts[0], end, lifts[1]]
        else:
            rabbit = [("street", count) for count in range(last + 1, 6) if has_rabbit]
            yield from (end, *rabbit, *self._stub("after the press"))
            acts = [self._wait(3, 20), *lifts]
        # The board may go before the burns or after them.
        yield from [("sweep",), *acts] if rng.random() < 0.5 else [*acts, ("sweep",)]

    def _stub(self, when):
        if when == self._stub_at:
            yield from (("draw stub", self._rng.randint(0, 3)), self._wait(0, 3))
            yield ("draw next deck", self._rng.randint(0, 2))

    def _does(self, habit):
        return self._rng.random() < self._rates.get(habit, 0)

    def _wait(self, least, most):
        return ("wait", self._rng.randint(least, most))
