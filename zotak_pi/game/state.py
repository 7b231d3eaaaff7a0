"""All that the table remembers about the hand in play.

The journal stores it, so a change to any field needs a migration. The secrets are in
`Hand.burns`, `Hand.doubts`, `Hand.drawn` and `Hand.is_unproven`, and nowhere else.
"""

from dataclasses import dataclass, field
from enum import StrEnum

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import FLOP_CARDS, Board, Button, Moment, Sight
from zotak_pi.game.phases import UNDECIDED, Phase
from zotak_pi.game.places import BOXES, Place


class Hold(StrEnum):
    CARD_CHANGED = "card_changed"
    SAME_CARD = "same_card"
    SEVERAL_CARDS = "several_cards"
    MIXED_DECKS = "mixed_decks"
    BURN_OUT_OF_SIGHT = "burn_out_of_sight"
    BUTTON_OUT_OF_TURN = "button_out_of_turn"
    NO_FLOP_IN_DOUBT = "no_flop_in_doubt"
    OUTAGE = "outage"
    DRAWN_TWICE = "drawn_twice"
    DRAWN_AFTER_END = "drawn_after_end"
    BURN_NOT_DRAWN = "burn_not_drawn"
    BURNS_OUT_OF_ORDER = "burns_out_of_order"
    BOARD_BEFORE_DEAL = "board_before_deal"
    BURN_ASTRAY = "burn_astray"
    TURN_AFTER_THIRD_BURN = "turn_after_third_burn"
    BURN_ON_BOARD = "burn_on_board"
    BOARD_DEALT_AGAIN = "board_dealt_again"


class Irregularity(StrEnum):
    STRAY_IN_BOX_2 = "stray_card_in_box_2"
    STRAY_IN_BOX_3 = "stray_card_in_box_3"
    READ_LATE_IN_BOX_2 = "read_late_in_box_2"
    READ_LATE_IN_BOX_3 = "read_late_in_box_3"
    ENTERED_AGAINST_SENSOR = "entered_against_sensor"
    DEAL_MISSED = "deal_missed"
    FLOP_DEALT_AGAIN = "flop_dealt_again"
    CLOSING_TIME_IN_DOUBT = "closing_time_in_doubt"
    DECK_IN_DOUBT = "deck_in_doubt"
    SHOE_DOWN = "shoe_down"
    OUTCOME_UNKNOWN = "outcome_unknown"
    BOARD_DOWN = "board_down"
    BOARD_CARD_DEALT_AGAIN = "board_card_dealt_again"


class BoardCamera(StrEnum):
    NONE = "none"
    STARTING = "starting"
    UP = "up"
    DOWN = "down"


class FlopWitness(StrEnum):
    BOARD = "board"
    BUTTON = "button"


@dataclass(frozen=True, repr=False)
class Face:
    """What a sensor made of a card."""

    card: Card | None
    evidence: str | None
    """The digest of the picture or tag reads."""


@dataclass(frozen=True, repr=False)
class Burn:
    salt: str
    sealed: Face | None
    """As it was when laid. None for a burn that release 0.1.0 took, which made no seals."""
    card: Card | None = None
    """Set once, when the burn locks."""
    evidence: str | None = None
    showing: Card | None = None
    """The card that its box shows now."""
    lifted_at: float | None = None
    """When it went out of sight, if that was after End and it is unread."""
    is_lost: bool = False
    """It was out of sight while unread, so any card could have taken its place."""

    @property
    def is_shown(self) -> bool:
        return self.card is not None and self.card.matches(self.showing)


@dataclass
class Hand:
    id: str
    odds: dict[str, int]
    closed_at: float | None = None
    """When betting closed, as Unix time."""
    burns: dict[Place, Burn] = field(default_factory=dict, repr=False)
    holds: tuple[Hold, ...] = ()
    doubts: tuple[Hold, ...] = field(default=(), repr=False)
    """Holds that wait for End, because they would tell that a burn was read."""
    irregularities: tuple[Irregularity | Hold, ...] = ()
    out_of_turn: tuple[Button, ...] = ()
    """The presses for which the hand is held."""
    is_left_behind: bool = False
    """The next hand may have begun, so this one takes no card."""
    awaits_boxes: bool = False
    """After an outage, the sensors have yet to say whether a card still lies in a burn's box."""
    is_unproven: bool = field(default=False, repr=False)
    """Since an outage, no box has shown its locked burn."""
    box_ready: bool = False
    """The box whose turn it is has been seen empty in that turn."""
    boxes_disturbed: bool = False
    """A stray has been in a box: since Deal, or while betting has been open."""
    end_pressed_at: float | None = None
    """Before the river, it is forgotten when the hand moves on."""
    ended_blind: bool = False
    """End came while the sensor that should see the next burn was down, or the flop unseen."""
    deal_owed_since: float | None = None
    """Something else closed betting, so one press of Deal is still in turn."""
    drawn: tuple[Card, ...] = field(default=(), repr=False)
    flop_known_by: FlopWitness | None = None
    is_flop_unseen: bool = False
    """Flop was pressed, but the board's camera shows none."""
    board: Board = ()
    """All that this hand's board has shown."""
    board_evidence: str | None = None
    is_swept: bool = False
    board_ahead_since: float | None = None
    """When a card was seen on the board whose burn has not been laid."""
    board_excused: int = 0
    """Up to this many cards on the board have been put to a supervisor already."""

    @property
    def owes_missed_deal(self) -> bool:
        """Another button closed betting, and not the shoe."""
        return self.deal_owed_since is not None and Irregularity.DEAL_MISSED in self.irregularities


@dataclass
class State:
    phase: Phase = Phase.ENDED
    hand: Hand | None = None
    """The hand in play, or else the last one."""
    boxes: dict[Place, Sight] = field(default_factory=lambda: dict.fromkeys(BOXES, Sight.FAULT))
    """Never `UNIDENTIFIED`: whether a card was read is a secret."""
    shoe_up: bool = True
    poker_is_live: bool = False
    """Hole cards may be out, whether or not the side bet rides on them."""
    void_had_flop: bool = False
    """So No flop cannot be the end of the void hand's poker."""
    off_seconds: float = 0.0
    """How long the table has been off since the last press or order."""
    last_press: tuple[Button, float] | None = None
    clock_reference: Moment | None = None
    """When a hand last opened on a clock that had not gone back."""
    void_cards_in: tuple[Place, ...] = ()
    """The boxes that may still hold a void hand's card, into which nobody may look."""
    deck_in_doubt: bool = False
    """A card of the last hand could not be read."""
    board_camera: BoardCamera = BoardCamera.NONE
    board: Board = ()
    """What that camera shows now."""

    def copy(self) -> "State":
        state = State(**vars(self))
        state.boxes = dict(self.boxes)
        if self.hand:
            state.hand = Hand(**vars(self.hand))
            state.hand.burns = dict(self.hand.burns)
        return state

    @property
    def holds(self) -> tuple[Hold, ...]:
        return self.hand.holds if self.hand else ()

    @property
    def burns(self) -> dict[Place, Burn]:
        return self.hand.burns if self.hand else {}

    @property
    def is_left_behind(self) -> bool:
        return self.hand is not None and self.hand.is_left_behind

    @property
    def live_hand(self) -> str | None:
        """The hand whose secrets could still spoil the poker."""
        is_live = self.phase in UNDECIDED or self.phase is Phase.VOIDED
        return self.hand.id if self.hand and is_live else None

    @property
    def awaited_box(self) -> Place | None:
        return _AWAITED.get(self.phase)

    @property
    def boxes_empty(self) -> bool:
        return all(sight is Sight.EMPTY for sight in self.boxes.values())

    @property
    def sees_board(self) -> bool:
        return self.board_camera is BoardCamera.UP

    @property
    def shows_flop(self) -> bool:
        return len(self.board) >= FLOP_CARDS

    @property
    def is_cleared(self) -> bool:
        """As far as any sensor can tell. A board whose camera is down does not stop play."""
        return self.boxes_empty and not self.board and self.board_camera is not BoardCamera.STARTING

    @property
    def awaits_time(self) -> bool:
        """Whether time alone can change it."""
        is_racing = self.hand is not None and self.hand.board_ahead_since is not None
        return is_racing or self.phase in (Phase.PAID, Phase.ENDED)

    @property
    def takes_bets(self) -> bool:
        # A card in a box may be a burn of a hand whose Deal and Flop were both forgotten.
        is_calm = self.hand is not None and not (self.hand.holds or self.hand.boxes_disturbed)
        return self.phase is Phase.OPEN and is_calm and self.is_cleared

    def is_down(self, box: Place) -> bool:
        return self.boxes[box] is Sight.FAULT

    def has_stray(self, box: Place) -> bool:
        """Whether the box holds a card that is not its burn."""
        return self.boxes[box].is_occupied and self.phase in UNDECIDED and box not in self.burns


_AWAITED = {Phase.FLOP: Place.BOX_2, Phase.TURN: Place.BOX_3}
