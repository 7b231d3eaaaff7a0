"""All that the table remembers about the hand in play. It holds the secrets."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from zotak_pi.game.inputs import FAULT, Box, Identity, Observation, Sight
from zotak_pi.game.phases import UNDECIDED, Cue, Phase, is_laid

BURN_CUES = {Box.SECOND: Cue.SECOND_BURN, Box.THIRD: Cue.THIRD_BURN}


class Hold(StrEnum):
    CARD_CHANGED = "card_changed"
    SAME_CARD = "same_card"
    SEVERAL_CARDS = "several_cards"
    MIXED_DECKS = "mixed_decks"
    BUTTON_OUT_OF_TURN = "button_out_of_turn"
    NO_FLOP_IN_DOUBT = "no_flop_in_doubt"
    DRAWN_TWICE = "drawn_twice"
    BURN_NOT_DRAWN = "burn_not_drawn"
    BURNS_OUT_OF_ORDER = "burns_out_of_order"


class Irregularity(StrEnum):
    STRAY_IN_BOX_2 = "stray_card_in_box_2"
    STRAY_IN_BOX_3 = "stray_card_in_box_3"
    SHOE_DOWN = "shoe_down"


@dataclass(frozen=True)
class Burn:
    identity: Identity
    salt: str = field(repr=False)
    evidence: str | None = field(default=None, repr=False)
    """The hash of the picture or tag reads that identified it."""


@dataclass
class Hand:
    id: str
    odds: dict[str, int]
    burns: dict[Box, Burn] = field(default_factory=dict)
    holds: tuple[Hold, ...] = ()
    irregularities: tuple[Irregularity | Hold, ...] = ()
    box_ready: bool = False
    """The box whose turn it is has been seen empty in that turn."""
    boxes_disturbed: bool = False
    """A card has been in a box since Deal."""
    end_prompted: bool = False
    """End came too early. It changes the dealer's prompt, and nothing else."""
    ended_blind: bool = False
    """End came while the sensor that should see the next burn was down, as it still is."""
    deal_owed: bool = False
    """The shoe closed betting, so one press of Deal is still in turn."""
    drawn: tuple[Identity, ...] = field(default=(), repr=False)


@dataclass
class State:
    phase: Phase = Phase.ENDED
    hand: Hand | None = None
    boxes: dict[Box, Observation] = field(default_factory=lambda: dict.fromkeys(Box, FAULT))
    shoe_up: bool = True
    shrouded: tuple[Box, ...] = ()
    """The boxes that may still hold a void hand's card, into which nobody may look."""

    def copy(self) -> "State":
        hand = self.hand and replace(self.hand, burns=dict(self.hand.burns))
        return replace(self, hand=hand, boxes=dict(self.boxes))

    @property
    def holds(self) -> tuple[Hold, ...]:
        return self.hand.holds if self.hand else ()

    @property
    def awaited_box(self) -> Box | None:
        return {Phase.FLOP: Box.SECOND, Phase.TURN: Box.THIRD}.get(self.phase)

    @property
    def boxes_empty(self) -> bool:
        return all(seen.sight is Sight.EMPTY for seen in self.boxes.values())

    def is_down(self, box: Box) -> bool:
        return self.boxes[box].sight is Sight.FAULT

    def is_laid(self, box: Box) -> bool:
        return is_laid(self.phase, BURN_CUES[box])

    def has_stray(self, box: Box) -> bool:
        """Whether the box holds a card that is not its burn."""
        occupied = self.boxes[box].sight.is_occupied
        return occupied and self.phase in UNDECIDED and not self.is_laid(box)
