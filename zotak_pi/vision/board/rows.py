"""Decides from where the face-up cards lie which of them are the board, and in what order.

Inside a region, all of them are. In a whole picture there may be hole cards too, so the board is
the longest row: a chain of cards that lie side by side, whether level, staggered or sideways.
"""

from collections.abc import Callable, Sequence, Set
from itertools import pairwise
from math import dist
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.game.inputs import FLOP_CARDS, MOST_BOARD_CARDS
from zotak_pi.vision import geometry
from zotak_pi.vision.geometry import CARD_LENGTH_MM, CARD_WIDTH_MM, Quad
from zotak_pi.vision.region import Region

STEP_MM = (20, 200)
"""The least and the greatest distance along the row between the middles of two neighbours. The
greatest leaves room for a hidden card between them."""
STAGGER_MM = CARD_LENGTH_MM + 6
"""How far apart they may be across the row: a card's length, and a little for error."""
SIZE_RATIO = 1.45
"""Even to a camera at a slant, no card looks this many times as large as its neighbour."""
REGION_MARGINS = (0.06, 0.3)
"""The room that calibration leaves around a row, as shares of the row's length and height."""


def is_region_set(region: Region) -> bool:
    """Whether calibration or the configuration says where the board lies."""
    return bool(region.corners or region.model_fields_set & {"left", "top", "right", "bottom"})


def board_among(
    quads: Sequence[Quad], middle: NDArray[Any], flop: Set[int] = frozenset(), *, in_region: bool
) -> list[int]:
    """The indices of the board's cards, from left to right.

    If a region contains more than five cards, those that are not in the row come last.
    """
    if not in_region:
        return longest_row(quads, middle, flop)
    row = longest_row(quads, middle, flop) if len(quads) > MOST_BOARD_CARDS else []
    return row + _left_to_right([card for card in range(len(quads)) if card not in row], quads)


def longest_row(
    quads: Sequence[Quad], middle: NDArray[Any], flop: Set[int] = frozenset()
) -> list[int]:
    """The indices of the cards in the longest row, from left to right.

    A row that contains the known `flop` beats any other. Of rows that are equally long, the one
    that is most compact and nearest to the picture's `middle` wins.
    """
    if not quads:
        return []
    middles, axes = np.mean(quads, axis=1), np.array([_pixels_per_mm(quad) for quad in quads])

    def merit(row: list[int]) -> tuple[int, int, float]:
        path_px = sum(dist(middles[first], middles[second]) for first, second in pairwise(row))
        return len(flop & set(row)), len(row), -path_px - dist(middles[row].mean(axis=0), middle)

    # The row is taken to run parallel to a side of one of the three cards that line up best with
    # the rest. On a tidy board those are board cards, so the row cannot slant off to hole cards.
    rulers = sorted(axes, key=lambda each: _misalignment(np.linalg.inv(each) @ axes))[:FLOP_CARDS]
    rows: list[list[int]] = []
    for ruler in rulers:
        steps = _steps_mm(middles, axes, ruler)
        rows += _rows(quads, steps, merit) + _rows(quads, steps[..., ::-1], merit)
    return _left_to_right(max(rows, key=merit), quads)


def region_around_row(row: Sequence[Quad]) -> Quad:
    """The smallest rectangle that contains all of these cards, with a margin."""
    corners = cv2.boxPoints(cv2.minAreaRect(np.concatenate(row))).astype(np.float32)
    width, height = geometry.sides_px(corners)
    return geometry.grown(np.roll(corners, int(width < height), axis=0), REGION_MARGINS)


def are_same_size(first: Quad, second: Quad) -> bool:
    """Areas are compared, since a slanted camera changes a card's sides when it is turned."""
    smaller, larger = sorted(cv2.contourArea(quad) for quad in (first, second))
    return larger < smaller * SIZE_RATIO**2


def size_difference(first: Quad, second: Quad) -> float:
    """Roughly the share by which their widths differ, or their lengths if that is more."""
    ratios = np.divide(geometry.sides_px(first), geometry.sides_px(second))
    return float(np.abs(np.log(ratios)).max())


def _rows(
    quads: Sequence[Quad], steps: NDArray[Any], merit: Callable[[list[int]], tuple[float, ...]]
) -> list[list[int]]:
    """For each card, the best row that ends with it. Each step is a distance along and across."""
    along, across = steps[..., 0], np.abs(steps[..., 1])
    is_next = (STEP_MM[0] < along) & (along < STEP_MM[1]) & (across < STAGGER_MM)
    rows: list[list[int]] = []
    for card in along[0].argsort().tolist():
        continued = (
            [*row, card]
            for row in rows
            if is_next[row[-1], card] and are_same_size(quads[row[-1]], quads[card])
        )
        rows.append(max([[card], *continued], key=merit))
    return rows


def _steps_mm(middles: NDArray[Any], axes: NDArray[Any], ruler: NDArray[Any]) -> NDArray[Any]:
    """The step on the table from the middle of each card to the middle of every other card.

    Steps are measured along the sides of one card, the `ruler`, which undoes the camera's slant.
    They are scaled by how large the two cards look beside that one.
    """
    sizes = np.sqrt(np.abs(np.linalg.det(axes) / np.linalg.det(ruler)))
    places = middles @ np.linalg.inv(ruler).T
    return np.asarray((places - places[:, None]) / ((sizes + sizes[:, None]) / 2)[..., None])


def _pixels_per_mm(quad: Quad) -> NDArray[Any]:
    """The matrix that takes a step across and down this card to a step in the picture."""
    across, down = quad[1] + quad[2] - quad[0] - quad[3], quad[2] + quad[3] - quad[0] - quad[1]
    return np.asarray(np.column_stack([across, down]) / 2 / (CARD_WIDTH_MM, CARD_LENGTH_MM))


def _misalignment(turns: NDArray[Any]) -> float:
    """Zero if each of these matrices turns a card by a multiple of 90 degrees."""
    return float(np.abs(np.sin(2 * np.arctan2(turns[:, 1], turns[:, 0]))).sum())


def _left_to_right(indices: list[int], quads: Sequence[Quad]) -> list[int]:
    """Sorts cards from left to right, or from the top if their row runs up the picture."""
    if not indices:
        return []
    width, height = np.ptp([quads[card].mean(axis=0) for card in indices], axis=0)
    axis = 1 if height > 2 * width else 0
    return sorted(indices, key=lambda card: quads[card].mean(axis=0)[axis])
