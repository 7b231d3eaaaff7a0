"""Cards laid on a surface, among the things that confuse a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from models.generator import textures
from models.generator.camera import photograph
from models.generator.decks import HEIGHT, WIDTH, Deck
from models.generator.faces import draw_face
from models.generator.materials import Materials
from models.generator.paint import Mask, any_colour, blend, noise, resized, stamp, words
from models.generator.subjects import Subject, mismatched
from zotak_pi.vision.views import UNIT_SQUARE, Picture, Quad, project, sides_px


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    subjects: Sequence[Subject]
    quads: Sequence[Quad]
    """Each card's outline. The first lies on top; in an empty scene it is a place for one."""

    @property
    def overlapping(self) -> bool:
        return any(cv2.intersectConvexConvex(self.quads[0], quad)[0] for quad in self.quads[1:])

    @property
    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))


def draw_scene(
    rng: Random, materials: Materials, subjects: Sequence[Subject], face: Picture | None = None
) -> Scene:
    """Photograph these cards, which may be none. A `face` is used in place of a drawn one."""
    card_px = 2 ** rng.uniform(6.6, 8.4)
    quads = [card_outline(rng, card_px)]
    place = _under if rng.random() < 0.8 else _beside
    for _ in subjects[1:]:
        quads.append(place(rng, quads[-1]))
    if len(subjects) == 1 and rng.random() < 0.09:
        quads, (width, height) = _cut_to_the_edge(rng, card_px)
    else:
        quads, (width, height) = _framed(rng, quads)

    picture = textures.background(rng, width, height)
    if rng.random() < (0.12 if subjects else 0.4):
        _burn_box(rng, picture, quads[0])
    if rng.random() < 0.12:
        _chips(rng, picture, card_px)
    if len(subjects) == 1 and rng.random() < 0.2:
        _sliver(rng, materials, picture, quads[0])
    # Cards of one deck under one light look alike, so that only an edge shows where they overlap.
    deck, light = Deck.any(rng), rng.getrandbits(32)
    for subject, quad in reversed(list(zip(subjects, quads, strict=False))):
        printed = draw_face(rng, materials, deck, subject) if face is None else face
        lay_card(Random(light), picture, printed, quad)
    if rng.random() < (0.06 if subjects else 0.3):
        draw_fingers(rng, picture, quads[0], count=1 if subjects else 4)
    return Scene(photograph(rng, picture, card_px), subjects, quads)


def card_outline(rng: Random, card_px: float) -> Quad:
    """A poker or bridge card about the origin, at any angle and in perspective."""
    size = np.array([rng.uniform(0.62, 0.76), 1]) * card_px
    tilt = rng.choice([0.03, 0.1, 0.3]) * noise(rng, 2, 1)[0, :, 0].clip(-1.5, 1.5) / card_px
    angle = rng.choice([rng.uniform(0, 360), rng.randrange(4) * 90 + rng.gauss(0, 5)])
    flat = _turned((UNIT_SQUARE - 0.5) * size, angle)
    flat[:, rng.randrange(2)] *= rng.choice([1, 1, 1, rng.uniform(0.72, 1)])
    return np.asarray(flat / (1 + flat @ tilt)[:, None], np.float32)


def lay_card(rng: Random, picture: Picture, face: Picture, quad: Quad) -> None:
    shrink = min(sides_px(quad)[1] / HEIGHT * 1.3, 1)
    if shrink < 0.8:
        face = resized(face, WIDTH * shrink, HEIGHT * shrink)
    height, width = face.shape[:2]
    outline = _rounded_card(width, height, round(width * rng.uniform(0.03, 0.07)))
    face = blend(
        cv2.convertScaleAbs(face, alpha=1 - 0.4 * rng.random() ** 2), face, _eroded(outline)
    )
    if rng.random() < 0.15:  # lit from behind, so darker than the room
        face = cv2.convertScaleAbs(face, alpha=rng.uniform(0.45, 0.9))
    corners = (UNIT_SQUARE * (width, height) - 0.5).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, quad - np.float32(0.5))
    size = picture.shape[1::-1]
    mask = cv2.warpPerspective(outline, matrix, size)
    if rng.random() < 0.55:
        shadow = np.roll(cv2.blur(mask, (5, 5)), (rng.randint(-3, 3), rng.randint(-3, 3)), (0, 1))
        light = cv2.convertScaleAbs(shadow, alpha=-rng.uniform(0.1, 0.6), beta=255)
        picture[:] = cv2.multiply(picture, cv2.merge([light] * 3), scale=1 / 255)
    laid = cv2.warpPerspective(face, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    picture[:] = blend(picture, laid, mask)


def draw_fingers(rng: Random, picture: Picture, quad: Quad, count: int) -> None:
    """Fingers that reach the long edge of a card, or the place where one would be."""
    tone = rng.uniform(70, 235)
    skin = (tone * rng.uniform(0.5, 0.75), tone * rng.uniform(0.68, 0.82), tone)
    side, along = rng.choice([-1, 1]), rng.uniform(0.4, 0.6)
    for finger in range(count):
        y = along + (finger - (count - 1) / 2) * 0.22
        reach = 0.46 if count == 1 else rng.uniform(-0.4, 0.2)
        ends = np.array([[0.5 + side * reach, y], [0.5 + side * 1.6, y + rng.uniform(-0.2, 0.2)]])
        line = project(ends, UNIT_SQUARE, quad).astype(np.int32)
        cv2.polylines(picture, [line], False, skin, round(sides_px(quad)[1] * 0.17), cv2.LINE_AA)


def _rounded_card(width: int, height: int, radius: int) -> Mask:
    mask = np.zeros((height, width), np.uint8)
    inner = (UNIT_SQUARE * (width - 1 - 2 * radius, height - 1 - 2 * radius) + radius).astype(int)
    cv2.fillConvexPoly(mask, inner, (255,))
    return cv2.polylines(mask, [inner], True, (255,), 2 * radius, cv2.LINE_AA)


def _eroded(mask: Mask) -> Mask:
    return cv2.erode(mask, np.ones((3, 3), np.uint8), borderValue=(0,))


def _turned(points: Mask, degrees: float) -> Mask:
    return np.asarray(points @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2])


def _moved(quad: Quad, across: float, down: float, degrees: float) -> Quad:
    centre = quad.mean(axis=0)
    shift = (quad[1] - quad[0]) * across + (quad[3] - quad[0]) * down
    return np.asarray(_turned(quad - centre, degrees) + centre + shift, np.float32)


def _under(rng: Random, quad: Quad) -> Quad:
    distance = rng.choice([rng.uniform(0.08, 0.35), rng.uniform(0.2, 0.7), rng.uniform(0.3, 0.95)])
    way = rng.choice([rng.uniform(0, 2 * np.pi), rng.randrange(2) * np.pi + rng.gauss(0, 0.2)])
    turn = rng.gauss(0, rng.choice([2, 10, 40]))
    return _moved(quad, distance * np.cos(way), distance * np.sin(way), turn)


def _beside(rng: Random, quad: Quad) -> Quad:
    gap, slip = rng.choice([-1, 1]) * rng.uniform(1.1, 1.7), rng.uniform(-0.5, 0.5)
    across, down = rng.choice([(gap, slip), (slip, gap)])
    return _moved(quad, across, down, rng.gauss(0, rng.choice([3, 15])))


def _framed(rng: Random, quads: list[Quad]) -> tuple[list[Quad], tuple[int, int]]:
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


def _sliver(rng: Random, materials: Materials, picture: Picture, quad: Quad) -> None:
    """The edge of a neighbour that lies clear of the card and nearly all outside the picture."""
    frame = (UNIT_SQUARE * picture.shape[1::-1]).astype(np.float32)
    for _ in range(8):
        neighbour = _beside(rng, quad)
        seen = cv2.intersectConvexConvex(neighbour, frame)[0] / cv2.contourArea(neighbour)
        if 0 < seen < 0.22 and cv2.intersectConvexConvex(neighbour, quad)[0] == 0:
            face = draw_face(rng, materials, Deck.any(rng), mismatched(rng))
            lay_card(rng, picture, face, neighbour)
            return


def _burn_box(rng: Random, picture: Picture, quad: Quad) -> None:
    """The box itself, which is shaped like a card: printed on the felt, or a window from below."""
    margin = rng.uniform(0.03, 0.3)
    box = project(UNIT_SQUARE * (1 + 2 * margin) - margin, UNIT_SQUARE, quad)
    corners = _moved(box, rng.gauss(0, 0.03), rng.gauss(0, 0.03), rng.gauss(0, 3)).astype(np.int32)
    if rng.random() < 0.5:
        ink = rng.choice([(235.0, 235.0, 235.0), (60.0, 200.0, 230.0), any_colour(rng)])
        cv2.polylines(picture, [corners], True, ink, rng.randint(1, 5), cv2.LINE_AA)
        label = words(rng, rng.choice(["2", "3", "BURN", ""]))
        width = sides_px(quad)[0] * rng.uniform(0.2, 0.7)
        stamp(picture, resized(label, width, width * rng.uniform(0.2, 1)), ink, quad.mean(axis=0))
    else:
        window = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), corners, (255,))
        well = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.05, 0.7))
        room = textures.room(rng, picture.shape[1], picture.shape[0])
        picture[:] = blend(well, room, cv2.blur(window, (3, 3)))


def _chips(rng: Random, picture: Picture, card_px: float) -> None:
    height, width = picture.shape[:2]
    radius = round(card_px * 0.22)
    for _ in range(rng.randint(1, 4)):
        centre, spots = (rng.randrange(width), rng.randrange(height)), any_colour(rng)
        cv2.circle(picture, centre, radius, any_colour(rng), cv2.FILLED, cv2.LINE_AA)
        for angle in range(0, 360, 60):
            cv2.ellipse(picture, centre, (radius, radius), angle, 0, 20, spots, cv2.FILLED)
        cv2.circle(picture, centre, radius * 2 // 3, (235, 235, 235), cv2.FILLED, cv2.LINE_AA)
