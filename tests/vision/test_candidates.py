from dataclasses import replace

import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.vision.board.background import empty_mask
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.board.tracks import Track
from zotak_pi.vision.geometry import UNIT_SQUARE

EIGHT, THREE = Card.parse("8c"), Card.parse("3c")
THUMBNAIL = np.zeros((48, 48, 3), np.uint8)


def outline(score, left=0, card=None):
    return Candidate(np.float32(np.add(UNIT_SQUARE, (left, 0)) * (63, 88)), score, card, "", card)


def test_a_faint_outline_counts_only_among_others_as_faint():
    faint = outline(14)
    assert not faint.is_a_card([]) and not faint.is_a_card([outline(30)] * 3)
    assert faint.is_a_card([outline(16)] * 3) and outline(20).is_a_card([])
    assert replace(faint, card=EIGHT).is_a_card([outline(30)] * 3)


def test_a_card_under_chips_counts_only_if_it_has_the_size_of_the_others():
    covered, others = outline(16), [outline(30)] * 4
    assert covered.is_a_card(others) and not replace(covered, quad=covered.quad / 2).is_a_card(
        others
    )


def test_the_third_card_of_a_flop_may_be_fainter_than_the_others():
    assert outline(14).is_a_card([outline(30)] * 2) and not outline(7).is_a_card([outline(30)] * 2)


def test_an_outline_that_straddles_two_cards_has_no_room_even_with_a_name():
    assert not outline(30, 0.5, EIGHT).has_room([outline(30), outline(30, 1)])
    assert outline(30, 0.8).has_room([outline(30), outline(30, 1.6)])


def test_an_outline_that_takes_in_a_card_and_the_arm_beside_it_has_no_room():
    card = outline(30)
    assert not replace(card, quad=np.float32(card.quad * (1.8, 1))).has_room([card])


def named_after(*reads):
    first = outline(27)
    track = Track.of(first, first.quad, empty_mask(), 0)
    for score, card in reads:
        track.add_read(outline(score, card=card), THUMBNAIL)
    return track.accepted.card


def test_a_name_needs_two_reads_that_agree_and_outlasts_any_that_fail():
    assert named_after((27, EIGHT), (27, THREE)) is None
    assert named_after((27, EIGHT), (27, EIGHT), (30, None)) == EIGHT


def test_a_name_is_lost_as_soon_as_a_clear_read_is_of_another_card():
    assert named_after((30, EIGHT), (30, EIGHT), (24, THREE)) is None
    assert named_after((30, EIGHT), (30, EIGHT), (20, THREE), (20, THREE)) == EIGHT


def test_a_card_that_is_half_covered_takes_no_name():
    assert named_after((20, THREE), (20, THREE)) is None
