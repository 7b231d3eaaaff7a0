"""The types and helpers that all the networks' examples use."""

from collections.abc import Iterator
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from models.generator.paint import noise
from zotak_pi.vision import geometry
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, project

Examples: TypeAlias = Iterator[tuple[NDArray[Any], NDArray[Any]]]
"""Each example is a crop and its target."""
IGNORED = -100
"""A target with this value adds nothing to the loss."""
ENOUGH_SHOWN = 0.55
"""A card must be outlined if this share of it can be seen."""


def misplaced(rng: Random, quad: Quad, error: float) -> Quad:
    return project(UNIT_SQUARE + noise(rng, 2, 4)[..., 0] * error, UNIT_SQUARE, quad)


def rough_box(rng: Random, quad: Quad, roughness: float) -> Quad:
    """Return a rectangle that misses the card by about as much as the finder's do."""
    size = np.array(geometry.sides_px(quad))
    down = quad[2] + quad[3] - quad[0] - quad[1]
    slips = noise(rng, 6, 1)[0, :, 0] * roughness
    return geometry.box(
        centre=quad.mean(axis=0) + slips[:2] * size[1] * 0.035,
        size=size * np.exp(slips[2:4] * 0.05 + slips[4] * 0.05),
        down=np.arctan2(down[1], down[0]) + slips[5] * 0.09,
    )
