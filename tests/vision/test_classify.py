from dataclasses import replace

import pytest

from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.classify import Index, Predictions, decide
from zotak_pi.vision.decisions import Decisions, Pooling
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

# Round figures, so that these tests do not depend on what the fitting finds.
POOLING = Pooling(
    **dict.fromkeys(("rank", "suit", "kind", "count", "pips", "ink"), 1),
    second_corner=0.25,
    second_shape=0.25,
    foreign_rank=0,
    foreign_suit=0,
    max_error=1 / 100,
    max_error_of_an_ace=1 / 500,
)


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


def named(predictions, pooling=POOLING):
    card = decide(predictions, pooling).card
    return card and str(card)


BLANK = index("As", rank=belief(INDEX_RANKS, NOTHING), suit=belief(SHAPES, NOTHING))
NO_PIPS = belief(SHAPES, NOTHING)


@pytest.mark.parametrize("pooling", [POOLING, Decisions.of().pooling])
def test_sure_classifiers_name_every_card_even_with_one_corner_under_glare(pooling):
    for name in map(str, DECK):
        for corners in (None, (index(name), BLANK), (BLANK, index(name))):
            assert named(predicted(name, corners), pooling) == name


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
    decision = decide(predicted("5s", **changes), POOLING)
    assert decision.card is None and reason in decision.reason and "doubt" not in decision.reason


def test_corners_that_the_body_outvotes_are_not_said_to_disagree():
    def reason(**marks):
        return decide(predicted("5s", (index("5s", **marks),) * 2), POOLING).reason

    assert "middle" in reason(rank=belief(INDEX_RANKS, "3", "5", 0.005))
    assert "pips" in reason(suit=belief(SHAPES, "c", "s", 0.005))


def test_pips_settle_a_rank_that_the_corners_leave_open():
    corners = (index("6h", rank=belief(INDEX_RANKS, "8", "6", 0.4)),) * 2
    assert named(predicted("6h", corners)) == "6h"
    assert named(predicted("6h", corners, body=belief(BODIES, PICTURE))) is None


def test_doubt_that_corners_and_pips_share_is_not_multiplied_away():
    def blurred(doubt):
        shape = belief(SHAPES, "s", "c", doubt)
        return predicted("7s", (index("7s", suit=shape), BLANK), pips=shape)

    assert decide(blurred(0.08), POOLING).reason == "the suit is in doubt"
    assert named(blurred(0.08), POOLING.model_copy(update={"second_shape": 1})) == "7s"
    assert named(blurred(0.0001)) == "7s"


def test_doubt_that_both_corners_share_is_not_multiplied_away():
    predictions = predicted("Qd", (index("Qd", rank=belief(INDEX_RANKS, "Q", "K", 0.05)),) * 2)
    assert decide(predictions, POOLING).reason == "the rank is in doubt"
    assert named(predictions, POOLING.model_copy(update={"second_corner": 1})) == "Qd"


@pytest.mark.parametrize(("name", "threshold"), [("9s", 1 / 100), ("Ks", 1 / 100), ("As", 1 / 500)])
def test_a_card_is_named_only_if_a_mistake_is_less_likely_than_the_threshold(name, threshold):
    def doubted(doubt):
        corner = index(name, suit=belief(SHAPES, "s", "c", doubt))
        return predicted(name, (corner, BLANK), pips=NO_PIPS)

    assert named(doubted(threshold / 1.5)) == name
    assert named(doubted(threshold * 1.5)) is None


def test_pips_alone_name_no_card():
    faint = index("9h", rank=belief(INDEX_RANKS, NOTHING, "9", 0.3), suit=NO_PIPS)
    assert named(predicted("9h", (faint, faint))) is None


@pytest.mark.parametrize("pooling", [POOLING, Decisions.of().pooling])
@pytest.mark.parametrize(("mark", "answers"), [("rank", INDEX_RANKS), ("suit", SHAPES)])
def test_a_foreign_mark_is_refused(pooling, mark, answers):
    corner = index("Kh", **{mark: belief(answers, FOREIGN)})
    assert named(predicted("Kh", (corner, corner), pips=NO_PIPS), pooling) is None


@pytest.mark.parametrize(
    ("mark", "answers", "true", "rival"),
    [("rank", INDEX_RANKS, "K", "Q"), ("suit", SHAPES, "h", "d")],
)
def test_a_doubt_counts_for_less_if_the_rival_is_a_foreign_mark(mark, answers, true, rival):
    def doubted(rival):
        corner = index("Kh", **{mark: belief(answers, true, rival, 0.03)})
        return predicted("Kh", (corner, BLANK), pips=NO_PIPS)

    pooling = POOLING.model_copy(update={f"foreign_{mark}": 2})
    assert named(doubted(FOREIGN), pooling) == "Kh"
    assert named(doubted(FOREIGN)) is None
    assert named(doubted(rival), pooling) is None


def test_ink_does_not_count_without_colour():
    corners = (index("4h", ink=belief(INKS, "black")),) * 2
    assert named(predicted("4h", corners)) is None
    assert named(predicted("4h", corners, in_colour=False)) == "4h"


def test_a_decision_does_not_print_its_card():
    assert "Card(" not in repr(decide(predicted("9h"), POOLING))


def test_confidence_falls_with_doubt_and_is_nothing_without_a_card():
    corners = (index("Qd", rank=belief(INDEX_RANKS, "Q", "K", 0.005)),) * 2
    doubted, sure = (
        decide(each, POOLING).confidence for each in (predicted("Qd", corners), predicted("Qd"))
    )
    assert 0.99 < doubted < sure <= 1
    assert decide(predicted("Qd", (BLANK, BLANK)), POOLING).confidence == 0
