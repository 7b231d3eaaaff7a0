"""Lays one card in a picture, with its edge, its shadow and perhaps a bow."""

from random import Random

import cv2
import numpy as np

from models.generator.decks import HEIGHT, WIDTH
from models.generator.paint import Mask, blend, noise, resized
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, sides_px
from zotak_pi.vision.images import Picture

BOW_MARGIN_PX = 16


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
