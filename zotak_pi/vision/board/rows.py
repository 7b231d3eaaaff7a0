"""Picks the community cards out from any others that lie near them."""

from collections.abc import Sequence, Set
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import geometry
from zotak_pi.vision.geometry import Quad

OFF_LINE = 0.42
"""How far a card's middle may lie from the row's line, as a share of its length."""
MOST_SLANT = np.radians(40)
WIDEST_STEP = 3.2
"""From one card's middle to the next, in widths. It leaves room for one that cannot be seen."""
MOST_RISE = 0.7
"""Neighbours lie side by side. Without this, a line could run from the board to the hole cards."""
SIZE_STEP = 1.45
"""Even at a slant, no card looks this much larger than its neighbour."""
MARGINS = (0.06, 0.3)
"""Room around a calibrated row, as shares of its length and its height."""


def row_among(
    quads: Sequence[Quad], middle: NDArray[Any], flop: Set[int] = frozenset()
) -> list[int]:
    """The numbers of the cards that make the longest row, from left to right.

    A row with the `flop` in it comes before any other.
    Of two rows as long, it is the one nearer the picture's `middle`.
    """
    rows = [[at] for at in range(len(quads))]
    for first, second in combinations(quads, 2):
        rows += _rows_through(quads, first.mean(axis=0), second.mean(axis=0))

    def merit(row: list[int]) -> tuple[int, int, float]:
        centre = np.mean([quads[at] for at in row], axis=(0, 1))
        return len(flop & set(row)), len(row), -float(np.hypot(*(centre - middle)))

    return max(rows, key=merit, default=[])


def region_around_row(row: Sequence[Quad]) -> Quad:
    """For a row that is in order, from left to right."""
    way = row[-1].mean(axis=0) - row[0].mean(axis=0)
    first, last = (
        quad if (quad[1] - quad[0]) @ way > 0 else geometry.half_turn(quad)
        for quad in (row[0], row[-1])
    )
    ends = np.array([first[0], last[1], last[2], first[3]], np.float32)
    return geometry.grown(ends, MARGINS)


def _rows_through(quads: Sequence[Quad], start: NDArray[Any], end: NDArray[Any]) -> list[list[int]]:
    way = (end - start) / (np.hypot(*(end - start)) + 1e-9)
    # A row that runs up the picture is read from the top.
    way *= np.sign(way[0] if abs(way[0]) > 0.2 else way[1])
    along = {}
    for at, quad in enumerate(quads):
        offset, (across, _) = quad.mean(axis=0) - start, _axes(quad)
        is_upright = abs(across @ way) > np.cos(MOST_SLANT) * np.hypot(*across)
        if is_upright and abs(offset @ (way[1], -way[0])) < OFF_LINE * geometry.sides_px(quad)[1]:
            along[at] = float(offset @ way)
    rows: list[list[int]] = []
    for at in sorted(along, key=along.__getitem__):
        if rows and _are_neighbours(quads[rows[-1][-1]], quads[at]):
            rows[-1].append(at)
        else:
            rows.append([at])
    return rows


def _are_neighbours(first: Quad, second: Quad) -> bool:
    (width, height), (_, other_height) = geometry.sides_px(first), geometry.sides_px(second)
    step = second.mean(axis=0) - first.mean(axis=0)
    is_level = (_rise(step, first) + _rise(step, second)) / 2 < MOST_RISE
    is_alike = 1 / SIZE_STEP < other_height / height < SIZE_STEP
    return bool(is_level and is_alike and np.hypot(*step) < WIDEST_STEP * width)


def _rise(step: NDArray[Any], quad: Quad) -> float:
    """How far a step goes up or down, as this card lies, in its lengths."""
    across, down = _axes(quad)
    square_on = np.array([-across[1], across[0]])
    return float(abs(step @ square_on) / (abs(down @ square_on) + 1e-9))


def _axes(quad: Quad) -> tuple[NDArray[Any], NDArray[Any]]:
    """From the card's left side to its right, and from its top to its foot."""
    return (quad[1] + quad[2] - quad[0] - quad[3]) / 2, (quad[2] + quad[3] - quad[0] - quad[1]) / 2
