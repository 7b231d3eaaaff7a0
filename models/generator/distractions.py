"""Draws a box with something that could be taken for a second card: print, fingers or chips.

Training gives each function several cards as well as single cards, or a network would learn that a
finger, say, means only one card.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from models.generator import boxes, chips
from models.generator.fingers import lay_fingers
from models.generator.laying import lay_card
from models.generator.lettering import lettering
from models.generator.materials import Materials
from models.generator.paint import pale_colour, rotated, stamp
from models.generator.prints import LAYOUT_INKS, printed_table
from models.generator.scenes import (
    Scene,
    any_surface,
    anywhere_under,
    beside,
    card_outline,
    corners_to_show,
    crossing_under,
    framed,
    moved,
    placed_under,
)
from models.generator.tabletop import LEAST_OF_THE_REST, PrintedCard, Tabletop
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, grown, project, sides_px
from zotak_pi.vision.images import Picture

LEAST_OF_A_CUT_CARD = 0.2
"""At least this share of a card must show when it runs off the picture."""


def draw_on_print(rng: Random, materials: Materials, cards: Sequence[PrintedCard]) -> Scene:
    """Cards, or none, among lettering, patterns, lines and paper."""
    while True:
        quads, size = with_room(rng, _overlapping(rng, len(cards)))
        picture = printed_table(rng, materials, size, quads[:1], rng.randint(1, 4))
        if (table := Tabletop(rng, picture, cards, quads)).matches_its_label():
            return table.as_box()


def draw_side_by_side(rng: Random, materials: Materials, cards: Sequence[PrintedCard]) -> Scene:
    """Two cards that lie clear of each other."""
    while True:
        (quad,) = _overlapping(rng, 1)
        quads, size = with_room(rng, [quad, beside(rng, quad)])
        if not cv2.intersectConvexConvex(quads[0], quads[1])[0]:
            return Tabletop(rng, any_table(rng, materials, size, quads[0]), cards, quads).as_box()


def draw_alone_and_on_another(
    rng: Random, materials: Materials, top: PrintedCard, under: PrintedCard | None
) -> Iterator[Scene]:
    """A card among print: first alone, and then on the other card, if there is one.

    The print is the same both times, so that only the second card tells the two scenes apart.
    """
    (quad,) = _overlapping(rng, 1)
    quads, size = with_room(rng, [quad, anywhere_under(rng, quad)])
    picture = printed_table(rng, materials, size, quads[:1], rng.randint(1, 4))
    yield from _alone_and_on_another(rng, picture, quads, top, under)


def draw_alone_and_crossed(
    rng: Random, materials: Materials, top: PrintedCard, under: PrintedCard | None
) -> Iterator[Scene]:
    """A card first alone, and then across the other card.

    Unlike any other heap, a cross looks the same after a half turn, as one card does.
    """
    (quad,) = _overlapping(rng, 1)
    quads, size = with_room(rng, [quad, crossing_under(rng, quad)])
    picture = any_table(rng, materials, size, quads[0])
    yield from _alone_and_on_another(rng, picture, quads, top, under)


def draw_in_a_printed_box(
    rng: Random, materials: Materials, top: PrintedCard, under: PrintedCard | None
) -> Iterator[Scene]:
    """A card that lies carelessly in a printed box: first alone, and then on the other card.

    The box's line looks like the white border of a dark back. Other cards may lie near by.
    """
    (quad,) = _overlapping(rng, 1)
    quads, size = with_room(rng, [quad, anywhere_under(rng, quad)])
    picture = printed_table(rng, materials, size, quads[:1], rng.choice([0, 0, 1, 2]))
    carelessness = rng.uniform(0, 0.1)
    box = moved(quads[0], *(rng.gauss(0, carelessness * scale) for scale in (1, 0.7, 90)))
    boxes.print_box(rng, picture, box)
    for _ in range(rng.choice([0, 0, 1, 3])):
        place = beside(rng, box)
        if not any(cv2.intersectConvexConvex(grown(place, 0.04), each)[0] for each in quads):
            lay_card(rng, picture, (under or top)[1], place)
    yield from _alone_and_on_another(rng, picture, quads, top, under)


def draw_on_a_layout(
    rng: Random, materials: Materials, top: PrintedCard, other: PrintedCard | None
) -> Iterator[Scene]:
    """A marked box, seen from near or far: first empty, then with a card, and perhaps with two.

    An empty box looks like a plain back with a white border, above all when it is small.
    """
    cards = rng.sample([top, other], rng.choice([1, 2])) if other else [top]
    (quad,) = _overlapping(rng, 1)
    quads, size = framed(rng, [quad, rng.choice([beside, anywhere_under])(rng, quad)][: len(cards)])
    picture = printed_table(rng, materials, size, quads[:1], rng.choice([0, 0, 0, 1, 2]))
    if rng.random() < 0.5:
        height = sides_px(quad)[1] * rng.uniform(0.1, 0.35)
        mark = lettering(rng, materials, height * rng.choice([0.7, 0.7, 2]), height)
        ink = rng.choice([pale_colour(rng), pale_colour(rng), rng.choice(LAYOUT_INKS)])
        stamp(picture, rotated(mark, rng.randrange(4) * 90), ink, quads[0].mean(axis=0))
    boxes.print_box(rng, picture, quads[0])
    for count in range(len(cards) + 1):
        table = Tabletop(rng, picture.copy(), cards[:count], quads[: max(count, 1)])
        if count < 2 or table.shown()[1] >= LEAST_OF_THE_REST:
            yield table.as_box()


def _alone_and_on_another(
    rng: Random, picture: Picture, quads: list[Quad], top: PrintedCard, under: PrintedCard | None
) -> Iterator[Scene]:
    yield Tabletop(rng, picture.copy(), [top], quads[:1]).as_box()
    if under and (table := Tabletop(rng, picture, [top, under], quads)).matches_its_label():
        yield table.as_box()


def draw_under_fingers(rng: Random, materials: Materials, cards: Sequence[PrintedCard]) -> Scene:
    """Cards, or none, with a thumb or fingers on them."""
    while True:
        quads, size = with_room(rng, _overlapping(rng, len(cards)))
        table = Tabletop(rng, any_table(rng, materials, size, quads[0]), cards, quads)
        for _ in range(rng.choice([1, 1, 1, 1, 2])):
            lay_fingers(rng, table.picture, table.covered, quads[0])
        if table.matches_its_label():
            return table.as_box(is_partly_hidden=True)


def draw_at_the_edge(rng: Random, materials: Materials, cards: Sequence[PrintedCard]) -> Scene:
    """Cards that run off one or two sides of the picture.

    A single card of which too little shows to be outlined is marked as cut off.
    """
    while True:
        quads, size = with_room(rng, _overlapping(rng, len(cards)))
        low, high = quads[0].min(axis=0), quads[0].max(axis=0)
        for axis in rng.sample([0, 1], rng.choice([1, 1, 1, 2])):
            lost = (high - low)[axis] * rng.triangular(0.03, 0.7, 0.1)
            shift = np.zeros(2, np.float32)
            shift[axis] = rng.choice([-lost - low[axis], size[axis] + lost - high[axis]])
            quads = [quad + shift for quad in quads]
        table = Tabletop(rng, any_table(rng, materials, size, quads[0]), cards, quads)
        if table.matches_its_label():
            return table.as_box(is_partly_hidden=True)
        if len(cards) == 1 and table.shown()[0] > LEAST_OF_A_CUT_CARD:
            return replace(table.as_box(is_partly_hidden=True), is_cut_off=True)


def draw_with_chips(rng: Random, materials: Materials, cards: Sequence[PrintedCard]) -> Scene:
    """Chips on or beside the cards. With no cards, they are put where a card would have been."""
    while True:
        quads, size = with_room(rng, _overlapping(rng, len(cards)))
        table = Tabletop(rng, any_table(rng, materials, size, quads[0]), cards, quads)
        # With no card to give the scale, a chip may look as large as a card would.
        nearness = 1 if cards else rng.choice([1, rng.uniform(1, 2.4)])
        width_px = sides_px(quads[0])[1] * chips.WIDTH_IN_CARDS * nearness
        for stack in range(rng.choice([1, 1, 1, 2, 3])):
            reach = 0.85 if cards or stack else 0.2
            on_card = np.array([[rng.uniform(-reach, reach) + 0.5 for _ in "xy"]])
            foot = project(on_card, UNIT_SQUARE, quads[0])[0]
            chip = chips.draw_chip(rng, materials)
            chips.lay_stack(rng, table.picture, table.covered, chip, foot, width_px)
        if table.matches_its_label():
            return table.as_box(is_partly_hidden=True)


def any_table(rng: Random, materials: Materials, size: tuple[int, int], place: Quad) -> Picture:
    """A surface of the usual kinds, or now and then a printed one."""
    if rng.random() < 0.2:
        return printed_table(rng, materials, size, [place], rng.randint(1, 2))
    return any_surface(rng, size, place, has_cards=True)


def with_room(rng: Random, quads: list[Quad]) -> tuple[list[Quad], tuple[int, int]]:
    """Frame these cards in a picture that also shows some of the table around the top one."""
    points = np.vstack([corners_to_show(rng, quads), grown(quads[0], rng.uniform(0.03, 0.2))])
    extent = np.ptp(points, axis=0)
    room = rng.choice([1.15, 1.5, 2.6])
    size = extent * [rng.uniform(1, room) for _ in "xy"]
    size = np.maximum(size, size.max() * 0.56)
    shift = (size - extent) * [rng.random(), rng.random()] - points.min(axis=0)
    return [(quad + shift).astype(np.float32) for quad in quads], (int(size[0]), int(size[1]))


def _overlapping(rng: Random, count: int) -> list[Quad]:
    quads = [card_outline(rng, 2 ** rng.uniform(6.6, 7.6))]
    for _ in range(count - 1):
        quads.append(placed_under(rng, quads[-1], None))
    return quads
