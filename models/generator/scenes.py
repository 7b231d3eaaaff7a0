"""Draws cards on a surface, among the things that could confuse the recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from models.generator import boxes, obstacles, textures
from models.generator.camera import photograph
from models.generator.decks import Deck
from models.generator.faces import draw_face
from models.generator.laying import lay_card
from models.generator.materials import Materials
from models.generator.paint import Mask, any_colour, filled, noise
from models.generator.subjects import Subject, mismatched
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, project, sides_px
from zotak_pi.vision.images import Picture

CARD_MM = np.array([63, 88])
"""A card's size, rounded down. Any change to it would change the scenes that a seed gives."""


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    subjects: Sequence[Subject]
    quads: Sequence[Quad]
    """Each card's outline. The first is on top. An empty scene has one where a card might be."""
    has_hidden_corner: bool = False
    """Whether no index shows in the top card's second corner."""
    is_cut_off: bool = False
    """Whether much of the card lies outside the picture, or behind something."""
    shown: Sequence[float] = ()
    """On a board, the share of each card that can be seen."""
    is_partly_hidden: bool = False
    """Whether fingers, chips or the picture's edge may hide the top card's pips or indices."""

    @property
    def overlapping(self) -> bool:
        return any(cv2.intersectConvexConvex(self.quads[0], quad)[0] for quad in self.quads[1:])

    @property
    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))


def draw_scene(
    rng: Random,
    materials: Materials,
    subjects: Sequence[Subject],
    faces: Sequence[Picture] = (),
    *,
    offset_mm: float | None = None,
    cut_off: bool = False,
) -> Scene:
    """Photograph these cards, which may be none. Any `faces` are used in place of drawn ones.

    With `offset_mm`, each card lies that far from the one above it.
    """
    card_px = 2 ** rng.uniform(6.65, 8.4)
    quads = [card_outline(rng, card_px)]
    do_overlap = offset_mm or rng.random() < 0.88
    for _ in subjects[1:]:
        quads.append(
            placed_under(rng, quads[-1], offset_mm) if do_overlap else beside(rng, quads[-1])
        )
    if cut_off:
        quads, (width, height) = _cut_off(rng, quads[0])
    elif len(subjects) == 1 and rng.random() < 0.09:
        quads, (width, height) = _cut_to_the_edge(rng, card_px)
    else:
        quads, (width, height) = framed(rng, quads)

    picture = any_surface(rng, (width, height), quads[0], has_cards=bool(subjects))
    if len(subjects) == 1 and rng.random() < 0.2:
        _sliver(rng, materials, picture, quads[0])
    _lay(rng, picture, faces or draw_faces(rng, materials, subjects), quads)
    if cut_off and rng.random() < 0.5:
        obstacles.draw_bar(rng, picture, quads[0])
    is_hidden = _obstruct(rng, picture, subjects, quads[0])
    return Scene(photograph(rng, picture, card_px), subjects, quads, is_hidden, cut_off)


def draw_close_up(
    rng: Random,
    subjects: Sequence[Subject],
    faces: Sequence[Picture],
) -> Scene:
    """One card or several that overlap, nearly filling a small picture, which is quick to draw."""
    card_px = 2 ** rng.uniform(6.7, 7.9)
    size = np.array([rng.uniform(0.62, 0.76), 1]) * card_px
    quads = [rng.choice([card_outline(rng, card_px), moved(UNIT_SQUARE * size, 0, 0, 0)])]
    for _ in subjects[1:]:
        quads.append(anywhere_under(rng, quads[-1]))
    points, margin = corners_to_show(rng, quads), card_px * rng.uniform(0.01, 0.4)
    quads = [(quad - points.min(axis=0) + margin).astype(np.float32) for quad in quads]
    width, height = (int(side + 2 * margin) for side in np.ptp(points, axis=0))
    if rng.random() < 0.3:
        picture = filled(width, height, any_colour(rng))
    else:
        picture = any_surface(rng, (width, height), quads[0], has_cards=True)
    neighbour = beside(rng, quads[0])
    is_apart = not any(cv2.intersectConvexConvex(neighbour, quad)[0] for quad in quads)
    if rng.random() < 0.1 and is_apart:
        _lay(rng, picture, faces[-1:], [neighbour])
    _lay(rng, picture, faces, quads)
    is_hidden = _obstruct(rng, picture, subjects, quads[0])
    return Scene(photograph(rng, picture, card_px * 0.8), subjects, quads, is_hidden)


def draw_faces(rng: Random, materials: Materials, subjects: Sequence[Subject]) -> list[Picture]:
    """Draws them all in one design, as real cards that overlap would be."""
    deck = Deck.any(rng)
    return [draw_face(rng, materials, deck, subject) for subject in subjects]


def any_surface(rng: Random, size: tuple[int, int], quad: Quad, *, has_cards: bool) -> Picture:
    picture = textures.background(rng, *size)
    if rng.random() < (0.28 if has_cards else 0.7):
        rng.choice([boxes.print_box, boxes.cut_window])(rng, picture, quad)
    if rng.random() < 0.12:
        for _ in range(rng.randint(1, 4)):
            place = np.array([rng.random(), rng.random()]) * size
            obstacles.draw_chips(rng, picture, place, sides_px(quad)[1])
    if has_cards and rng.random() < 0.08:
        textures.leaflet(rng, picture, quad)
    return picture


def _lay(rng: Random, picture: Picture, faces: Sequence[Picture], quads: Sequence[Quad]) -> None:
    # Under flat light no edge shows between two cards, and only the print shows that there are two.
    light, edged = rng.getrandbits(32), rng.random() < 0.7
    for face, quad in reversed(list(zip(faces, quads, strict=False))):
        lay_card(Random(light), picture, face, quad, edged=edged)


def _obstruct(rng: Random, picture: Picture, subjects: Sequence[Subject], quad: Quad) -> bool:
    """Perhaps add glare or fingers. Returns whether no index shows in the card's second corner."""
    is_hidden = bool(subjects) and subjects[0].has_one_index
    if subjects and rng.random() < 0.07:
        is_hidden |= obstacles.dazzle(rng, picture, quad)
    if rng.random() < (0.06 if subjects else 0.2):
        obstacles.draw_fingers(rng, picture, quad, count=1 if subjects else 4)
    return is_hidden


def card_outline(rng: Random, card_px: float) -> Quad:
    """A poker or bridge card about the origin, at any angle and in perspective."""
    size = np.array([rng.uniform(0.62, 0.76), 1]) * card_px
    tilt = rng.choice([0.03, 0.1, 0.3]) * noise(rng, 2, 1)[0, :, 0].clip(-1.5, 1.5) / card_px
    angle = rng.choice([rng.uniform(0, 360), rng.randrange(4) * 90 + rng.gauss(0, 5)])
    flat = _turned((UNIT_SQUARE - 0.5) * size, angle)
    flat[:, rng.randrange(2)] *= rng.choice([1, 1, 1, 1 - 0.48 * rng.random() ** 1.5])
    return np.asarray(flat / (1 + flat @ tilt)[:, None], np.float32)


def _turned(points: Mask, degrees: float) -> Mask:
    return np.asarray(points @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2])


def moved(quad: Quad, across: float, down: float, degrees: float) -> Quad:
    """`across` and `down` are shares of the card's own width and height."""
    centre = quad.mean(axis=0)
    shift = (quad[1] - quad[0]) * across + (quad[3] - quad[0]) * down
    return np.asarray(_turned(quad - centre, degrees) + centre + shift, np.float32)


def placed_under(rng: Random, quad: Quad, offset_mm: float | None) -> Quad:
    # The hard case is a card that nearly covers another, so most offsets are small.
    near, far = (rng.uniform(7, 14), rng.uniform(9, 24)), rng.uniform(20, 62)
    distance = offset_mm or rng.choice([*near, far])
    bearing = rng.choice(
        [rng.uniform(0, 2 * np.pi), rng.randrange(4) * np.pi / 2 + rng.gauss(0, 0.1)]
    )
    turn = rng.gauss(0, rng.choice([0.3, 2, 6, 30]))
    across, down = distance * np.array([np.cos(bearing), np.sin(bearing)]) / CARD_MM
    return moved(quad, across, down, turn)


def anywhere_under(rng: Random, quad: Quad) -> Quad:
    """Half of these cards lie nearly in line with the top one, and the rest lie at any angle."""
    if rng.random() < 0.5:
        # The hardest pairs lie about 10 mm apart.
        return placed_under(rng, quad, rng.choice([None, None, rng.uniform(7.5, 13)]))
    while True:
        distance_mm, bearing = rng.uniform(5, 80), rng.uniform(0, 2 * np.pi)
        across, down = distance_mm * np.array([np.cos(bearing), np.sin(bearing)]) / CARD_MM
        under = moved(quad, across, down, rng.choice([rng.uniform(0, 180), rng.gauss(0, 20)]))
        if 0 < cv2.intersectConvexConvex(quad, under)[0] < 0.88 * cv2.contourArea(quad):
            return under


def crossing_under(rng: Random, quad: Quad) -> Quad:
    """A card that is turned about nearly the same middle, so that it sticks out on both sides."""
    distance_mm, bearing = rng.uniform(0, rng.choice([2, 8])), rng.uniform(0, 2 * np.pi)
    across, down = distance_mm * np.array([np.cos(bearing), np.sin(bearing)]) / CARD_MM
    turn = rng.choice([rng.uniform(10, 30), rng.uniform(30, 90), rng.gauss(90, 5)])
    return moved(quad, across, down, rng.choice([-1, 1]) * turn)


def corners_to_show(rng: Random, quads: list[Quad]) -> Mask:
    """Most lone cards get room for a second, or a network would learn that a tight crop has one."""
    if len(quads) == 1 and rng.random() < 0.75:
        return np.vstack([*quads, placed_under(rng, quads[0], None)])
    return np.vstack(quads)


def beside(rng: Random, quad: Quad) -> Quad:
    gap, offset = rng.choice([-1, 1]) * rng.uniform(1.1, 1.7), rng.uniform(-0.5, 0.5)
    across, down = rng.choice([(gap, offset), (offset, gap)])
    return moved(quad, across, down, rng.gauss(0, rng.choice([3, 15])))


def framed(rng: Random, quads: list[Quad]) -> tuple[list[Quad], tuple[int, int]]:
    """Place these cards in a picture that shows them from near or far, and return its size too."""
    points = np.vstack(quads)
    extent = np.ptp(points, axis=0)
    room = rng.choice([rng.uniform(1, 1.3), rng.uniform(1.2, 2), rng.uniform(1.5, 4.5)])
    size = np.minimum(extent * room, 520) * [rng.uniform(0.9, 1.25), rng.uniform(0.9, 1.25)]
    size = np.maximum(np.maximum(size, size.max() * 0.56), extent * 0.98)
    place = (size - extent) * [rng.betavariate(2, 2), rng.betavariate(2, 2)] - points.min(axis=0)
    return [(quad + place).astype(np.float32) for quad in quads], (int(size[0]), int(size[1]))


def _cut_to_the_edge(rng: Random, card_px: float) -> tuple[list[Quad], tuple[int, int]]:
    width, height = round(card_px * rng.uniform(0.62, 0.8)), round(card_px)
    quad = UNIT_SQUARE + noise(rng, 2, 4)[..., 0] * rng.uniform(0, 0.015)
    if rng.random() < 0.3:
        width, height, quad = height, width, quad[[1, 2, 3, 0]]
    return [(quad * (width, height)).astype(np.float32)], (width, height)


def _cut_off(rng: Random, quad: Quad) -> tuple[list[Quad], tuple[int, int]]:
    """A picture of little more than one corner of a card."""
    corner = project(np.array([[rng.uniform(0.05, 0.3), rng.uniform(0.1, 0.3)]]), UNIT_SQUARE, quad)
    side = max(sides_px(quad)[1] * rng.uniform(0.3, 0.9), 48)
    size = np.array([side * rng.uniform(0.6, 1.3), side])
    return [(quad - corner + size / 2).astype(np.float32)], (int(size[0]), int(size[1]))


def _sliver(rng: Random, materials: Materials, picture: Picture, quad: Quad) -> None:
    """The edge of a neighbour that lies clear of the card and nearly all outside the picture."""
    frame = (UNIT_SQUARE * picture.shape[1::-1]).astype(np.float32)
    for _ in range(8):
        neighbour = beside(rng, quad)
        seen = cv2.intersectConvexConvex(neighbour, frame)[0] / cv2.contourArea(neighbour)
        if 0 < seen < 0.22 and cv2.intersectConvexConvex(neighbour, quad)[0] == 0:
            face = draw_face(rng, materials, Deck.any(rng), mismatched(rng))
            lay_card(rng, picture, face, neighbour)
            return
