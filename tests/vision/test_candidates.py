from dataclasses import replace

import numpy as np
import pytest

from zotak_pi.game.cards import Card
from zotak_pi.vision.board.background import empty_mask
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.board.tracks import Track
from zotak_pi.vision.decisions import FEATURES, Regression
from zotak_pi.vision.geometry import UNIT_SQUARE

EIGHT, THREE = Card.parse("8c"), Card.parse("3c")
THUMBNAIL = np.zeros((48, 48, 3), np.uint8)
# Round figures, so that these tests do not depend on what the fitting finds.
FACE = Regression(
    weights=dict.fromkeys(FEATURES["face"], 0) | {"finder": 1, "has peers": 2}, bias=0, threshold=5
)


def outline(score, left=0, card=None):
    quad = np.float32(np.add(UNIT_SQUARE, (left, 0)) * (63, 88))
    return Candidate(quad, {"finder": score}, FACE, card, "", card)


def test_an_outline_counts_if_it_is_identified_or_scores_above_the_threshold():
    assert outline(6).is_a_card([]) and not outline(4).is_a_card([])
    assert outline(-9, card=EIGHT).is_a_card([])


def test_a_card_under_chips_counts_only_if_it_has_the_size_of_the_others():
    covered, others = outline(4), [outline(15)] * 4
    assert covered.is_a_card(others)
    assert not replace(covered, quad=covered.quad / 2).is_a_card(others)


def test_the_regression_is_told_how_clear_the_other_cards_are():
    features = [outline(4).features_among([outline(15)] * count) for count in range(4)]
    assert [each["median finder of peers"] for each in features] == [0, 15, 15, 15]


def test_the_regression_is_told_that_an_outline_between_two_cards_is_narrow_and_lies_in_them():
    between = replace(outline(4), quad=np.float32(UNIT_SQUARE * (50, 88) + (53, 0)))
    features = between.features_among([outline(15), outline(15, left=93 / 63)])
    assert features["share in other outlines"] == pytest.approx(20 / 50)
    assert features["size difference from peers"] == pytest.approx(np.log(63 / 50))


def test_an_outline_that_straddles_two_cards_does_not_fit_even_with_a_name():
    assert not outline(30, 0.5, EIGHT).fits_beside([outline(30), outline(30, 1)])
    assert outline(30, 0.8).fits_beside([outline(30), outline(30, 1.6)])


def test_an_outline_that_takes_in_a_card_and_the_arm_beside_it_does_not_fit():
    card = outline(30)
    assert not replace(card, quad=np.float32(card.quad * (1.8, 1))).fits_beside([card])


def named_after(*reads):
    first = outline(13.5)
    track = Track.of(first, first.quad, empty_mask(), 0)
    for score, card in reads:
        track.add_read(outline(score, card=card), THUMBNAIL)
    return track.accepted.card


def test_a_name_needs_two_reads_that_agree_and_outlasts_any_that_fail():
    assert named_after((13.5, EIGHT), (13.5, THREE)) is None
    assert named_after((13.5, EIGHT), (13.5, EIGHT), (15, None)) == EIGHT


def test_a_name_is_lost_as_soon_as_a_clear_read_is_of_another_card():
    assert named_after((15, EIGHT), (15, EIGHT), (12, THREE)) is None
    assert named_after((15, EIGHT), (15, EIGHT), (10, THREE), (10, THREE)) == EIGHT


def test_a_card_that_is_half_covered_takes_no_name():
    assert named_after((10, THREE), (10, THREE)) is None
