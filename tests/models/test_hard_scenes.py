"""The labels of the hard kinds of scene must agree with what their pictures show."""

from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise, product
from random import Random

import cv2
import numpy as np
import pytest

from models.generator import distractions, tabletop
from models.generator.aces import AcePress
from models.generator.boards import Layout
from models.generator.decks import HEIGHT, WIDTH, Deck
from models.generator.paint import filled
from models.generator.piles import draw_pile
from models.generator.scenes import anywhere_under
from models.generator.subjects import BACK, ornate_ace, true_card
from models.generator.untidy_boards import deal_untidily, draw_untidy_board
from models.shards import KINDS
from tests.models.materials import MATERIALS
from zotak_pi.game.cards import Card
from zotak_pi.vision.geometry import UNIT_SQUARE, sides_px
from zotak_pi.vision.networks import NOTHING, PICTURE

# Nothing else in a scene has these colours, so a card's pixels can be counted.
GREEN, MAGENTA = (0, 255, 0), (255, 0, 255)
TOP = (true_card(Card.parse("9h")), filled(WIDTH, HEIGHT, GREEN))
UNDER = (BACK, filled(WIDTH, HEIGHT, MAGENTA))
DISTRACTIONS = [
    distractions.draw_on_print,
    distractions.draw_under_fingers,
    distractions.draw_at_the_edge,
    distractions.draw_with_chips,
]


@pytest.fixture
def true_colours(monkeypatch):
    """The camera adds no light, blur or noise."""
    monkeypatch.setattr(
        tabletop, "photograph", lambda rng, picture, px: cv2.imencode(".bmp", picture)[1].tobytes()
    )


def cards_seen(scene, colour):
    """How much of the picture has this colour, however shaded, in areas of the top card."""
    picture, is_lit = scene.picture.astype(int), np.array(colour) > 0
    matches = picture[..., is_lit].min(axis=2) > 2.5 * picture[..., ~is_lit].max(axis=2) + 10
    return matches.sum() / cv2.contourArea(scene.quads[0])


@pytest.mark.parametrize("draw", DISTRACTIONS)
def test_a_distraction_is_never_labelled_as_a_card(draw):
    rng = Random(1)
    for _ in range(3):
        scene = draw(rng, MATERIALS, [TOP])
        assert scene.subjects == [TOP[0]]
        assert not scene.overlapping
        assert scene.is_partly_hidden == (draw is not distractions.draw_on_print)
    assert not draw(rng, MATERIALS, []).subjects


@pytest.mark.parametrize("draw", DISTRACTIONS)
def test_a_second_card_shows_whenever_it_is_labelled(draw, true_colours):
    rng = Random(1)
    for _ in range(8):
        scene = draw(rng, MATERIALS, [TOP, UNDER])
        assert scene.overlapping
        assert cards_seen(scene, GREEN) > 0.5
        assert cards_seen(scene, MAGENTA) > 0.04


@pytest.mark.parametrize(
    "draw",
    [
        distractions.draw_alone_and_on_another,
        distractions.draw_in_a_printed_box,
        distractions.draw_alone_and_crossed,
    ],
)
def test_a_card_is_drawn_alone_and_then_in_the_same_place_on_another(draw, true_colours):
    rng = Random(1)
    pairs = [list(draw(rng, MATERIALS, TOP, UNDER)) for _ in range(8)]
    assert not any(alone.overlapping for alone, *_ in pairs)
    whole_pairs = [pair for pair in pairs if len(pair) == 2]
    assert len(whole_pairs) > 4
    for alone, heap in whole_pairs:
        assert heap.overlapping
        assert np.array_equal(alone.quads[0], heap.quads[0])
        assert cards_seen(heap, MAGENTA) > cards_seen(alone, MAGENTA) + 0.04


def test_cards_side_by_side_both_show_whole_and_are_no_heap(true_colours):
    rng = Random(1)
    for _ in range(8):
        scene = distractions.draw_side_by_side(rng, MATERIALS, [TOP, UNDER])
        assert not scene.overlapping
        assert min(cards_seen(scene, GREEN), cards_seen(scene, MAGENTA)) > 0.5


def test_a_layout_is_drawn_empty_and_then_with_each_card_that_its_label_gives(true_colours):
    rng = Random(1)
    runs = [list(distractions.draw_on_a_layout(rng, MATERIALS, TOP, UNDER)) for _ in range(8)]
    assert {tuple(len(scene.subjects) for scene in run) for run in runs} == {(0, 1), (0, 1, 2)}
    for empty, *scenes in runs:
        for scene, (card, colour) in product(scenes, [(TOP, GREEN), (UNDER, MAGENTA)]):
            is_seen = cards_seen(scene, colour) > cards_seen(empty, colour) + 0.04
            assert is_seen or card[0] not in scene.subjects


def test_a_card_is_cut_off_only_when_little_of_it_shows(true_colours):
    rng = Random(1)
    scenes = [distractions.draw_at_the_edge(rng, MATERIALS, [TOP]) for _ in range(16)]
    assert {scene.is_cut_off for scene in scenes} == {False, True}
    for scene in scenes:
        least, most = (0.15, 0.58) if scene.is_cut_off else (0.5, 1)
        assert least < cards_seen(scene, GREEN) < most


def test_a_pile_is_a_face_that_overlaps_backs(true_colours):
    rng = Random(1)
    scenes = [draw_pile(rng, MATERIALS, TOP, UNDER) for _ in range(12)]
    for scene in scenes:
        assert scene.overlapping
        assert scene.subjects == [TOP[0]] + [BACK] * (len(scene.quads) - 1)
        assert cards_seen(scene, GREEN) > 0.9
    assert {2, 3} < {len(scene.subjects) for scene in scenes}


def test_a_board_says_how_much_of_each_card_the_chips_leave(true_colours):
    rng, shares = Random(1), []
    for _ in range(14):
        scene = draw_untidy_board(rng, MATERIALS, [TOP] * 5, TOP)
        areas = [cv2.contourArea(quad) for quad in scene.quads]
        labelled = np.dot(scene.shown, areas[: len(scene.shown)]) / areas[0]
        assert cards_seen(scene, GREEN) == pytest.approx(labelled, rel=0.1)
        shares += scene.shown
    assert min(shares) < 0.6 < max(shares)


def test_boards_are_staggered_by_up_to_a_length_and_some_cards_lie_sideways():
    rng, steps, is_sideways = Random(1), [], []
    square_on = Layout.any(rng, 88)
    square_on = replace(square_on, area=square_on.area_mm)
    for _ in range(40):
        quads = deal_untidily(rng, square_on)
        steps += [abs((one - other)[:, 1].mean()) for one, other in pairwise(quads)]
        is_sideways += [abs(quad[3, 0] - quad[0, 0]) > 0.9 * sides_px(quad)[1] for quad in quads]
    assert max(steps) == pytest.approx(88, abs=0.1)
    assert 0.05 < np.mean(is_sideways) < 0.35


def test_an_ornate_body_says_nothing_of_its_index_and_need_not_be_a_spade():
    rng = Random(1)
    aces = [ornate_ace(rng) for _ in range(2000)]
    assert {(each.body, each.shape) for each in aces} == {
        *(("A", suit) for suit in "cdhs"),
        (PICTURE, NOTHING),
    }
    spades = [each for each in aces if each.shape == "s"]
    assert 0.4 < len(spades) / len(aces) < 0.6
    assert Counter(each.suit for each in spades)["s"] / len(spades) < 0.28
    assert Counter(each.rank for each in aces)["A"] / len(aces) < 0.09


def test_ornament_never_hides_the_outline_of_an_aces_pip():
    class Recorder(AcePress):
        def _engraved_pip(self, pip, centre, ink, trim):
            self.printed = pip, centre, ink
            super()._engraved_pip(pip, centre, ink, trim)

    rng = Random(1)
    for suit in "sssscdh" * 2:
        deck = Deck.any(rng)
        press = Recorder(rng, MATERIALS, deck, filled(WIDTH, HEIGHT, deck.paper))
        press.print(replace(ornate_ace(rng), body="A", shape=suit))
        pip, (x, y), ink = press.printed
        rows, columns = np.nonzero(pip - cv2.erode(pip, np.ones((3, 3), np.uint8)))
        rim = press.face[rows + round(y - len(pip) / 2), columns + round(x - pip.shape[1] / 2)]
        assert np.mean(np.abs(rim - ink).max(axis=1) < 2) > 0.95


@pytest.mark.parametrize("kind", ["print", "fingers", "edges", "chips", "piles", "aces"])
def test_each_kind_has_single_cards_and_heaps_so_that_its_look_does_not_give_the_answer(kind):
    seen = set()
    for scene in islice(KINDS[kind][0](Random(1), MATERIALS), 40):
        if scene.subjects:
            seen.add(scene.overlapping)
        if len(seen) == 2:
            break
    assert seen == {False, True}


@pytest.mark.parametrize("kind", [kind for kind, (_, shards) in KINDS.items() if shards])
def test_a_seed_fixes_each_kind(kind):
    first, again = (next(KINDS[kind][0](Random(1), MATERIALS)).jpeg for _ in range(2))
    assert first == again


def test_a_second_card_lies_at_any_angle_and_always_partly_under_the_first():
    rng, top = Random(1), UNIT_SQUARE * np.float32([63, 88])
    cards = [anywhere_under(rng, top) for _ in range(300)]
    assert all(cv2.intersectConvexConvex(top, card)[0] > 0 for card in cards)
    sideways = [card for card in cards if abs(card[1] - card[0]).argmax() == 1]
    assert len(sideways) > 25
