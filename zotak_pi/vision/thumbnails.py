"""Compares small pictures of one place, which is far cheaper than reading them."""

import cv2
import numpy as np

from zotak_pi.vision.views import Picture

CHANGED_LEVELS = 9


def differ(first: Picture, second: Picture) -> bool:
    return bool(np.count_nonzero(cv2.absdiff(first, second) > CHANGED_LEVELS) > 4)


def gain_to_match(thumbnail: Picture, other: Picture) -> float:
    return float((other.mean() + 1) / (thumbnail.mean() + 1))


def is_same_scene(thumbnail: Picture, other: Picture) -> bool:
    """But for the strength of the light. It is strict, since a card may differ by a single pip."""
    gain = gain_to_match(thumbnail, other)
    return 0.5 < gain < 2 and not differ(cv2.convertScaleAbs(thumbnail, alpha=gain), other)


def has_changed_at(place: Picture, thumbnail: Picture, before: Picture) -> bool:
    """`place` is a mask."""
    return differ(thumbnail[place], before[place])


def is_bare_at(place: Picture, thumbnail: Picture, bare: Picture, share: float) -> bool:
    """Whether this share of the place looks as it does on the bare table, in any light."""
    now, then = thumbnail + np.float32(4), bare + np.float32(4)
    expected = then * np.median(now / then, axis=(0, 1))
    is_alike = np.abs(now - expected) < CHANGED_LEVELS + 0.08 * expected
    return bool(place.any() and is_alike.all(axis=2)[place].mean() > share)
