"""Cards laid in a box at exact places, as the documented cameras would see them."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.sim.staged_sensors import face_of
from zotak_pi.vision import geometry
from zotak_pi.vision.calibrating import frame_box, learn_empty
from zotak_pi.vision.geometry import UNIT_SQUARE, Crop
from zotak_pi.vision.images import Photo
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Recogniser

CARD_MM, CORNER_MM, WINDOW_MM = np.array([63.5, 88.9]), 3.2, np.array([92.9, 67.5])
FACE = Crop(0.025, 0.02, 0.975, 0.98, 320, 448)


@dataclass(frozen=True)
class Laid:
    face: np.ndarray
    along_mm: float = 0
    across_mm: float = 0
    degrees: float = 0


@dataclass(frozen=True)
class Camera:
    """A card in its place lies with its length across the picture."""

    size_px: tuple
    pixels_a_mm: float
    is_in_a_well: bool
    ceiling: int = 80
    """How bright the room looks through a well's window."""
    neighbour_mm: float | None = None
    """How far across the picture's height a second box lies."""

    def but(self, **changes):
        return replace(self, **changes)

    def sees(self, *cards, light=1.0, shift_px=(0, 0), blur_px=0.8, seed=0):
        """The last card is the nearest to the camera."""
        scene = _background(self).copy()
        for card in cards:
            self._draw(scene, card)
        if self.is_in_a_well:
            scene += (22 - scene) * _walls(self)
        lens, falloff = _lens(self)
        seen = cv2.remap(scene, lens - np.float32(shift_px), None, cv2.INTER_LINEAR, None, 1)
        seen = cv2.GaussianBlur(seen, (0, 0), blur_px) * (falloff * np.float32(light))
        noisy = cv2.convertScaleAbs(cv2.max(seen + _noise(self.size_px, seed % 4), 0))
        return cv2.imdecode(cv2.imencode(".jpg", noisy)[1], cv2.IMREAD_COLOR)

    def pixels(self, millimetres):
        return np.float32(np.multiply(millimetres, self.pixels_a_mm) + np.divide(self.size_px, 2))

    def _draw(self, scene, card):
        centre = self.pixels((card.along_mm, card.across_mm))
        quad = geometry.box(centre, CARD_MM * self.pixels_a_mm, np.radians(card.degrees))
        size = (CARD_MM * self.pixels_a_mm * 1.3).astype(int)
        face = cv2.resize(card.face, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        matrix = cv2.getPerspectiveTransform(np.float32(UNIT_SQUARE * size - 0.5), quad - 0.5)
        cover = cv2.warpPerspective(_card_shape(*size), matrix, self.size_px)[..., None]
        shadow = cv2.GaussianBlur(cover, (0, 0), 0.25 * self.pixels_a_mm)[..., None]
        scene *= 1 - 0.3 * shadow
        scene += (cv2.warpPerspective(face, matrix, self.size_px, None, 1, 1) - scene) * cover


WELL = Camera((864, 486), 4.66, is_in_a_well=True)
OVERHEAD = Camera((400, 300), 1.58, is_in_a_well=False)
"""The part of the board camera's picture that is around one box."""


@cache
def _card_shape(width, height):
    radius = CORNER_MM / CARD_MM[1] * height
    x, y = np.meshgrid(np.arange(width) + 0.5 - width / 2, np.arange(height) + 0.5 - height / 2)
    beyond = np.hypot(
        *(np.abs([x, y]) - np.reshape([width, height], (2, 1, 1)) / 2 + radius).clip(0)
    )
    return np.float32((radius + 0.5 - beyond).clip(0, 1))


def _box_outlines(camera, size_mm):
    across = (0, camera.neighbour_mm) if camera.neighbour_mm else (0,)
    return [np.int32(camera.pixels((UNIT_SQUARE - 0.5) * size_mm + (0, at)) * 16) for at in across]


@cache
def _background(camera):
    rng = np.random.default_rng(camera.ceiling)
    if camera.is_in_a_well:
        shades = camera.ceiling * rng.uniform(0.75, 1.25, (4, 6, 1)) * (0.96, 1, 1.04)
        return cv2.resize(np.float32(shades), camera.size_px, interpolation=cv2.INTER_CUBIC)
    weave = cv2.GaussianBlur(rng.normal(1, 0.12, camera.size_px[::-1]), (0, 0), 0.7)
    felt = np.uint8(weave[..., None] * (60, 95, 25))
    cv2.polylines(felt, _box_outlines(camera, WINDOW_MM + 7), True, (150, 215, 230), 2, 16, 4)
    cv2.putText(felt, "2", np.int32(camera.pixels((-9, 9))), 0, 1.4, (150, 215, 230), 3, 16)
    return np.float32(felt)


@cache
def _walls(camera):
    walls = np.full(camera.size_px[::-1], 255, np.uint8)
    cv2.fillPoly(walls, _box_outlines(camera, WINDOW_MM), 0, cv2.LINE_8, 4)
    return np.float32(walls[..., None] / 255)


@cache
def _lens(camera):
    """Where each pixel looks, with a wide lens's barrel distortion, and how much light it gets."""
    middle = np.divide(camera.size_px, 2)
    grid = np.dstack(np.meshgrid(*map(np.arange, camera.size_px))) - middle
    radius = np.square(grid / middle[0]).sum(axis=2, keepdims=True) * camera.is_in_a_well
    return np.float32(grid * (1 + 0.08 * radius) + middle), np.float32(0.9 - 0.5 * radius)


@cache
def _noise(size_px, seed):
    return np.float32(np.random.default_rng(seed).normal(0, 3, (*size_px[::-1], 3)))


@cache
def calibrated(camera, mirror=False):
    """Drawn from the generated deck."""
    return calibrated_with(camera, drawn_face("8c"), mirror)


def calibrated_with(camera, face, mirror=False):
    frames = [camera.sees(Laid(face, 0.3, -0.2, 0.5)), camera.sees(seed=1)]
    with_card, empty = (cv2.flip(each, 1) if mirror else each for each in frames)
    return learn_empty(
        recogniser := Recogniser(), frame_box(recogniser, with_card, mirror=mirror), empty
    )


def drawn_face(name):
    return cv2.resize(face_of(Card.parse(name)), (FACE.width_px, FACE.height_px))


def back(border_mm=4):
    face = np.full((FACE.height_px, FACE.width_px, 3), 236, np.uint8)
    rows, columns = np.indices(face.shape[:2])
    edge = round(border_mm * FACE.height_px / CARD_MM[1])
    is_inside = np.minimum.reduce([rows, columns, rows[::-1], columns[:, ::-1]]) >= edge
    is_lattice = ((rows + columns) % 18 < 4) | ((rows - columns) % 18 < 4)
    face[is_inside & ~is_lattice] = (40, 30, 170)
    return face


def smudged(face):
    return cv2.blur(face, (45, 45))


@cache
def real_faces(folder):
    """Each card of a photographed deck, straightened, by its name."""
    recogniser, faces = Recogniser(), {}
    for path in sorted(folder.glob("[2-9TJQKA][cdhs]_*.jpg")):
        picture = load_picture(path)
        if path.name[:2] not in faces and (found := recogniser.read(picture).classification):
            faces[path.name[:2]] = Photo(picture).cut(FACE, found.quad)
    return faces
