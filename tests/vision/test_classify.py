from dataclasses import replace

import pytest

from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.classify import Index, Predictions, Trust, decide
from zotak_pi.vision.networks import (
    BODIES,
    COURT,
    FOREIGN,
    INDEX_RANKS,
    INKS,
    NOTHING,
    PICTURE,
    SHAPES,
)

# Round figures, so that these tests hold whatever the calibration finds.
TRUST = Trust(rank=1, suit=1, kind=1, count=1, pips=1, ink=1, second_corner=0.25, second_shape=0.25)


def belief(answers, favourite, rival=None, doubt=0.0):
    chances = dict.fromkeys(answers, 1e-8) | {favourite: 1 - doubt}
    return chances | ({rival: doubt} if rival else {})


def index(name, **changes):
    card = Card.parse(name)
    ink = belief(INKS, "red" if card.is_red else "black")
    sure = Index(belief(INDEX_RANKS, card.rank), belief(SHAPES, card.suit), ink)
    return replace(sure, **changes)


def predicted(name, corners=None, **changes):
    """Predictions that are sure of this card, but for the changes."""
    card = Card.parse(name)
    body = belief(BODIES, COURT if card.is_court else card.rank)
    sure = Predictions(corners or (index(name),) * 2, body, belief(SHAPES, card.suit), True)
    return replace(sure, **changes)


def named(predictions, trust=TRUST):
    card = decide(predictions, trust).card
    return card and str(card)


BLANK = index("As", rank=belief(INDEX_RANKS, NOTHING), suit=belief(SHAPES, NOTHING))
NO_PIPS = belief(SHAPES, NOTHING)


@pytest.mark.parametrize("trust", [TRUST, Trust.of()])
def test_sure_classifiers_name_every_card_even_with_one_corner_under_glare(trust):
    for name in map(str, DECK):
        for corners in (None, (index(name), BLANK), (BLANK, index(name))):
            assert named(predicted(name, corners), trust) == name


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"body": belief(BODIES, "3", "5", 0.005)}, "middle"),
        ({"pips": belief(SHAPES, "c", "s", 0.005)}, "pips"),
        ({"corners": (index("5s", ink=belief(INKS, "red", "black", 0.005)),) * 2}, "ink"),
        (
            {"corners": (index("5s"), index("5s", rank=belief(INDEX_RANKS, "6", "5", 0.005)))},
            "rank",
        ),
        ({"corners": (index("5s", suit=belief(SHAPES, "c", "s", 0.005)), index("5s"))}, "suit"),
    ],
)
def test_any_classifier_can_veto_a_card_that_the_rest_are_far_surer_of(changes, reason):
    decision = decide(predicted("5s", **changes), TRUST)
    assert decision.card is None and reason in decision.reason and "doubt" not in decision.reason


def test_pips_settle_a_rank_that_the_corners_leave_open():
    corners = (index("6h", rank=belief(INDEX_RANKS, "8", "6", 0.4)),) * 2
    assert named(predicted("6h", corners)) == "6h"
    assert named(predicted("6h", corners, body=belief(BODIES, PICTURE))) is None


def test_doubt_that_corners_and_pips_share_is_not_multiplied_away():
    def blurred(doubt):
        shape = belief(SHAPES, "s", "c", doubt)
        return predicted("7s", (index("7s", suit=shape), BLANK), pips=shape)

    assert decide(blurred(0.08), TRUST).reason == "the suit is in doubt"
    assert named(blurred(0.08), replace(TRUST, second_shape=1)) == "7s"
    assert named(blurred(0.0001)) == "7s"


def test_doubt_that_both_corners_share_is_not_multiplied_away():
    predictions = predicted("Qd", (index("Qd", rank=belief(INDEX_RANKS, "Q", "K", 0.05)),) * 2)
    assert decide(predictions, TRUST).reason == "the rank is in doubt"
    assert named(predictions, replace(TRUST, second_corner=1)) == "Qd"


def test_a_card_whose_pips_cannot_be_counted_has_a_higher_bar():
    def slightly_doubted(name, **changes):
        corner = index(name, suit=belief(SHAPES, "s", "c", 1 / 70))
        return predicted(name, (corner, BLANK), pips=NO_PIPS, **changes)

    assert named(slightly_doubted("9s")) == "9s"
    assert named(slightly_doubted("9s", body=belief(BODIES, "9", "8", 0.4))) is None
    assert named(slightly_doubted("As")) is None
    assert named(slightly_doubted("Ks")) is None
    assert named(slightly_doubted("9s", body=belief(BODIES, PICTURE))) is None


def test_pips_alone_name_no_card():
    faint = index("9h", rank=belief(INDEX_RANKS, NOTHING, "9", 0.3), suit=NO_PIPS)
    assert named(predicted("9h", (faint, faint))) is None


@pytest.mark.parametrize("change", ["rank", "suit"])
def test_a_foreign_mark_is_refused(change):
    foreign = belief({"rank": INDEX_RANKS, "suit": SHAPES}[change], FOREIGN)
    assert named(predicted("Kh", (index("Kh", **{change: foreign}),) * 2, pips=NO_PIPS)) is None


def test_ink_does_not_count_without_colour():
    corners = (index("4h", ink=belief(INKS, "black")),) * 2
    assert named(predicted("4h", corners)) is None
    assert named(predicted("4h", corners, in_colour=False)) == "4h"


def test_a_decision_does_not_print_its_card():
    assert "Card(" not in repr(decide(predicted("9h"), TRUST))


def test_confidence_falls_with_doubt_and_is_nothing_without_a_card():
    corners = (index("Qd", rank=belief(INDEX_RANKS, "Q", "K", 0.005)),) * 2
    doubted, sure = (
        decide(each, TRUST).confidence for each in (predicted("Qd", corners), predicted("Qd"))
    )
    assert 0.99 < doubted < sure <= 1
    assert decide(predicted("Qd", (BLANK, BLANK)), TRUST).confidence == 0
