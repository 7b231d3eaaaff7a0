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
