"""Cards laid on a surface, among the things that confuse a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from models.generator import boxes, textures
from models.generator.camera import photograph
from models.generator.decks import HEIGHT, WHITE, WIDTH, Deck
from models.generator.faces import draw_face
from models.generator.materials import Materials
from models.generator.paint import Mask, any_colour, blend, filled, noise, resized
from models.generator.subjects import Subject, mismatched
from zotak_pi.vision.views import UNIT_SQUARE, Picture, Quad, project, sides_px

BOW_MARGIN_PX = 16
CARD_MM = np.array([63, 88])


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    subjects: Sequence[Subject]
    quads: Sequence[Quad]
    """Each card's outline. The first lies on top; in an empty scene it is a place for one."""
    has_hidden_corner: bool = False
    """Whether no index shows in the top card's second corner."""
    is_cut_off: bool = False
    """Whether much of the card lies outside the picture."""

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
    is_heap = offset_mm or rng.random() < 0.88
    for _ in subjects[1:]:
        quads.append(_under(rng, quads[-1], offset_mm) if is_heap else _beside(rng, quads[-1]))
    if cut_off:
        quads, (width, height) = _cut_off(rng, quads[0])
    elif len(subjects) == 1 and rng.random() < 0.09:
        quads, (width, height) = _cut_to_the_edge(rng, card_px)
    else:
        quads, (width, height) = _framed(rng, quads)

    picture = textures.background(rng, width, height)
    if rng.random() < (0.28 if subjects else 0.7):
        rng.choice([boxes.print_box, boxes.cut_window])(rng, picture, quads[0])
    if rng.random() < 0.12:
        _chips(rng, picture, card_px)
    if len(subjects) == 1 and rng.random() < 0.2:
        _sliver(rng, materials, picture, quads[0])
    # Cards of one deck under one light look alike, so that only an edge shows where they overlap.
    deck, light = Deck.any(rng), rng.getrandbits(32)
    faces = faces or [draw_face(rng, materials, deck, subject) for subject in subjects]
    for face, quad in reversed(list(zip(faces, quads, strict=False))):
        lay_card(Random(light), picture, face, quad)
    is_hidden = bool(subjects) and subjects[0].has_one_index
    if subjects and rng.random() < 0.07:
        is_hidden |= _dazzle(rng, picture, quads[0])
    if rng.random() < (0.06 if subjects else 0.2):
        draw_fingers(rng, picture, quads[0], count=1 if subjects else 4)
    return Scene(photograph(rng, picture, card_px), subjects, quads, is_hidden, cut_off)


def draw_close_up(rng: Random, materials: Materials, subjects: Sequence[Subject]) -> Scene:
    """A card or a tight pair that fills a small picture, which is quick to draw and clear."""
    card_px = rng.uniform(140, 280)
    size = np.array([rng.uniform(0.62, 0.76), 1]) * card_px
    quads = [_moved(UNIT_SQUARE * size, 0, 0, rng.gauss(0, 2))]
    for _ in subjects[1:]:
        way = rng.randrange(4) * np.pi / 2 + rng.gauss(0, rng.choice([0.05, 0.6]))
        across, down = rng.uniform(8, 21) * np.array([np.cos(way), np.sin(way)]) / CARD_MM
        quads.append(_moved(quads[0], across, down, rng.gauss(0, rng.choice([0.2, 2]))))
    points, margin = np.vstack(quads), card_px * rng.uniform(0.02, 0.25)
    quads = [(quad - points.min(axis=0) + margin).astype(np.float32) for quad in quads]
    width, height = (int(side + 2 * margin) for side in np.ptp(points, axis=0))
    picture, deck, light = filled(width, height, any_colour(rng)), Deck.any(rng), rng.random()
    # Under flat light no edge shows between two cards, and only their print gives them away.
    edged = rng.random() < 0.4
    for subject, quad in reversed(list(zip(subjects, quads, strict=True))):
        face = draw_face(rng, materials, deck, subject)
        lay_card(Random(light), picture, face, quad, edged=edged)
    return Scene(
        photograph(rng, picture, card_px * 0.8), subjects, quads, subjects[0].has_one_index
    )


def card_outline(rng: Random, card_px: float) -> Quad:
    """A poker or bridge card about the origin, at any angle and in perspective."""
    size = np.array([rng.uniform(0.62, 0.76), 1]) * card_px
    tilt = rng.choice([0.03, 0.1, 0.3]) * noise(rng, 2, 1)[0, :, 0].clip(-1.5, 1.5) / card_px
    angle = rng.choice([rng.uniform(0, 360), rng.randrange(4) * 90 + rng.gauss(0, 5)])
    flat = _turned((UNIT_SQUARE - 0.5) * size, angle)
    flat[:, rng.randrange(2)] *= rng.choice([1, 1, 1, rng.uniform(0.72, 1)])
    return np.asarray(flat / (1 + flat @ tilt)[:, None], np.float32)


def lay_card(
    rng: Random, picture: Picture, face: Picture, quad: Quad, *, edged: bool = True
) -> None:
    shrink = min(sides_px(quad)[1] / HEIGHT * 1.3, 1)
    if shrink < 0.8:
        face = resized(face, WIDTH * shrink, HEIGHT * shrink)
    height, width = face.shape[:2]
    outline = _rounded_card(width, height, round(width * rng.uniform(0.03, 0.07)))
    face = blend(
        cv2.convertScaleAbs(face, alpha=1 - 0.4 * edged * rng.random() ** 2), face, _eroded(outline)
    )
    if rng.random() < 0.2:  # lit from behind, so darker than the room
        face = cv2.convertScaleAbs(face, alpha=rng.uniform(0.4, 0.9), beta=rng.uniform(0, 30))
    corners = (UNIT_SQUARE * (width, height) - 0.5).astype(np.float32)
    if rng.random() < 0.15:
        face, outline = _bowed(rng, face, outline)
        corners += BOW_MARGIN_PX
    matrix = cv2.getPerspectiveTransform(corners, quad - np.float32(0.5))
    size = picture.shape[1::-1]
    mask = cv2.warpPerspective(outline, matrix, size)
    if rng.random() < 0.55 and edged:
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


def _bowed(rng: Random, face: Picture, outline: Mask) -> tuple[Picture, Mask]:
    """Curve a card's edges, as a bent card or a wide lens does. Its corners stay in place."""
    height, width = outline.shape
    across, down = np.meshgrid(
        *(
            np.arange(-BOW_MARGIN_PX, side + BOW_MARGIN_PX, dtype=np.float32)
            for side in (width, height)
        )
    )
    x, y = across * 2 / width - 1, down * 2 / height - 1
    bends = (noise(rng, 4, 1)[0, :, 0] * 0.012).clip(-0.022, 0.022) * height
    across = across + (1 - y**2) * (bends[0] + bends[1] * x)
    down = down + (1 - x**2) * (bends[2] + bends[3] * y)
    return (
        cv2.remap(face, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
        cv2.remap(outline, across, down, cv2.INTER_LINEAR),
    )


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


def _under(rng: Random, quad: Quad, offset_mm: float | None) -> Quad:
    # A card that nearly covers another is the hard case, so most do.
    near, far = (rng.uniform(7, 14), rng.uniform(9, 24)), rng.uniform(20, 62)
    distance = offset_mm or rng.choice([*near, far])
    way = rng.choice([rng.uniform(0, 2 * np.pi), rng.randrange(4) * np.pi / 2 + rng.gauss(0, 0.1)])
    turn = rng.gauss(0, rng.choice([0.3, 2, 6, 30]))
    across, down = distance * np.array([np.cos(way), np.sin(way)]) / CARD_MM
    return _moved(quad, across, down, turn)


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


def _cut_off(rng: Random, quad: Quad) -> tuple[list[Quad], tuple[int, int]]:
    """A picture of little more than one corner of a card."""
    corner = project(np.array([[rng.uniform(0.05, 0.3), rng.uniform(0.1, 0.3)]]), UNIT_SQUARE, quad)
    side = max(sides_px(quad)[1] * rng.uniform(0.3, 0.7), 48)
    size = np.array([side * rng.uniform(0.6, 1.3), side])
    return [(quad - corner + size / 2).astype(np.float32)], (int(size[0]), int(size[1]))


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


def _dazzle(rng: Random, picture: Picture, quad: Quad) -> bool:
    """Put glare or a thumb on the card's second corner. Returns whether none of it shows."""
    is_hidden = rng.random() < 0.5
    centre = (0.88, 0.8) if is_hidden else (rng.uniform(0.7, 1.1), rng.uniform(0.6, 1.1))
    radius = rng.uniform(0.27, 0.36) if is_hidden else rng.uniform(0.08, 0.3)
    turn = np.linspace(0, 2 * np.pi, 24)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) * radius + centre
    spot = np.zeros(picture.shape[:2], np.uint8)
    strength = 255 if is_hidden else rng.uniform(150, 255)
    cv2.fillPoly(spot, [project(ring, UNIT_SQUARE, quad).astype(np.int32)], (strength,))
    softness = max(round(sides_px(quad)[1] * rng.uniform(0.01, 0.12)), 1)
    colour = WHITE if rng.random() < 0.85 else (110, 140, 195)
    cover = filled(picture.shape[1], picture.shape[0], colour)
    picture[:] = blend(picture, cover, cv2.blur(spot, (softness, softness)))
    return is_hidden


def _chips(rng: Random, picture: Picture, card_px: float) -> None:
    height, width = picture.shape[:2]
    radius = round(card_px * 0.22)
    for _ in range(rng.randint(1, 4)):
        centre, spots = (rng.randrange(width), rng.randrange(height)), any_colour(rng)
        cv2.circle(picture, centre, radius, any_colour(rng), cv2.FILLED, cv2.LINE_AA)
        for angle in range(0, 360, 60):
            cv2.ellipse(picture, centre, (radius, radius), angle, 0, 20, spots, cv2.FILLED)
        cv2.circle(picture, centre, radius * 2 // 3, (235, 235, 235), cv2.FILLED, cv2.LINE_AA)
