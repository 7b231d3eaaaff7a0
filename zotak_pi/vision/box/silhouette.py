"""Measures what lies in a calibrated box, by its outer edges alone.

Whatever shows of one card fits inside a card's outline, but two cards do not. Print lies inside the
edges, so it cannot change the answer. That matters, because the table shows the answer before End.

First, the edges that the empty box does not have give a rough outline (`edges.py`). Then each side
is measured exactly (`probes.py`).
"""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from statistics import median
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import geometry
from zotak_pi.vision.box.edges import LEAST_STEP, EdgeFinder, Points
from zotak_pi.vision.box.probes import PROBE_POSITIONS, find_sides, first_steps, probes_around
from zotak_pi.vision.geometry import CARD_LENGTH_MM, UNIT_SQUARE, Quad
from zotak_pi.vision.images import Picture, mask_of

WIDEST_MM = 68
"""The widest that the calibration card may look. A tilted camera adds a little to its width."""
WATCHED_MM = 20
"""How far around its seat a box is watched."""
OVERSIZE_MM, UNDERSIZE_MM = 1.4, 2.5
"""How much larger or smaller than the calibration card one seated card may measure."""
ROUGH_OVERSIZE_MM, ROUGH_UNDERSIZE_MM = 2.2, 6
"""The same limits for the rough outline, which may lose edges among those of the box itself."""
MOST_TURN = np.radians(12)
"""A card that is turned further from its seat must be straightened."""

_TURNS = np.radians(np.arange(-90, 90, 0.25))
_AXES = np.block([[np.cos(_TURNS), -np.sin(_TURNS)], [np.sin(_TURNS), np.cos(_TURNS)]]).astype("f4")


class Shape(StrEnum):
    NOTHING = "nothing"
    SEATED = "seated"
    """One card, all of which shows."""
    ASKEW = "askew"
    """One card that is turned, or partly out of view."""
    SEVERAL = "several"
    OTHER_OBJECT = "other_object"
    """Something that lies beside the seat, or has no card's edges, such as a hand or a chip."""


class Silhouette(NamedTuple):
    shape: Shape
    quads: tuple[Quad, ...] = ()
    """The outline of what lies there, in the frame."""
    is_crowded: bool = False
    """Something else shows beside a seated card, such as a hand, but it has no card's edges."""


class _Rectangle(NamedTuple):
    centre: Points
    size: Points
    turn: float

    @property
    def corners(self) -> Points:
        return self.place((UNIT_SQUARE - 0.5) * self.size)

    def place(self, points: Points) -> Points:
        """Move and turn points from around a seated card to the same spots around this one."""
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        return np.asarray(points @ np.array([[cos, sin], [-sin, cos]], "f4") + self.centre, "f4")


class Seat:
    """Where a card lies in one box, and how that box looks with a card and when empty."""

    def __init__(
        self, corners: Quad, empty: Picture, with_card: Picture, others: Sequence[Quad] = ()
    ) -> None:
        """`corners` are those of the card in `with_card`. `others` are nearby places to ignore."""
        self.corners, self.empty, self.with_card = corners, empty, with_card
        width_px, length_px = geometry.sides_px(corners)
        self._pixels_a_mm = length_px / CARD_LENGTH_MM
        self._size = np.array([width_px / self._pixels_a_mm, CARD_LENGTH_MM], np.float32)
        self._in_seat = _Rectangle(np.zeros(2, np.float32), self._size, 0)
        self._to_frame = cv2.getPerspectiveTransform(self._in_seat.corners, corners)
        self._probes = probes_around(self._size).reshape(-1, 2)

        watched = self._in_frame((UNIT_SQUARE - 0.5) * (self._size + 2 * WATCHED_MM))
        under_card = mask_of(empty, [geometry.grown(corners, (0.016, 0.012))])
        self.in_view = mask_of(empty, [watched]) & _nearer(under_card, mask_of(empty, others))
        """A mask of all that is watched."""
        self.surroundings: Picture = self.in_view & ~under_card
        """A mask of what is watched around the seat."""

        # Exposure changes when a card arrives, so the box's own edges are learnt from both frames.
        self._edges = EdgeFinder(self.in_view, self._to_frame, self._pixels_a_mm)
        self._threshold_around = self._edges.threshold_for(with_card, leave_out=under_card)
        self._threshold = np.maximum(self._threshold_around, self._edges.threshold_for(empty))
        self._without_card = _painted_over(with_card, empty, under_card, self.surroundings)

        # Shadows, glow and the lens give every card the same small error, so that is measured here.
        self._usual_depths, self._paper = self._measure_sides(with_card, self._in_seat, empty)
        outline = self._rough_outline(with_card)
        self._rough_size = (outline or self._in_seat).size.clip(
            self._size, self._size + OVERSIZE_MM
        )

    def measure(self, frame: Picture, lately_empty: Picture | None = None) -> Silhouette:
        """Return what lies in the box.

        `lately_empty` is a recent frame of the empty box, which allows for changes in the light.
        """
        edges = self._edges.find(frame, self._threshold)
        if not (everything := self._rectangle_around(self._edges.outermost(edges))):
            return Silhouette(Shape.NOTHING)
        straight_edges = cache(lambda: self._edges.straight(edges, frame, self._paper))
        straight = cache(lambda: self._rectangle_around(straight_edges()))
        # A hand or a shadow may lie beside the card.
        is_crowded = self._is_too_large(everything)
        rough = straight() if is_crowded else everything
        if rough and self._is_too_large(rough):
            return self._found(Shape.SEVERAL, rough)

        if rough and self._is_whole(rough, ROUGH_UNDERSIZE_MM):
            start = rough
        else:
            # Some of a card's edges may be lost among the box's own, so start from the seat.
            start = self._in_seat._replace(turn=_slant(straight_edges()))
        empty = self.empty if lately_empty is None else lately_empty
        depths, paper = self._measure_sides(frame, start, empty)
        # Subtract the usual error. Beyond half a millimetre, it came from the first card's print.
        depths -= np.nan_to_num(self._usual_depths).clip(-0.5, 0.5)
        excess = depths[0] + depths[1]
        # A card that lies across its box is too wide for it, but it is also too short.
        has_sides = ((excess > -UNDERSIZE_MM).sum(axis=1) > len(PROBE_POSITIONS) / 2).all()
        if np.abs(paper - self._paper).max() < 3 * LEAST_STEP:
            is_whole = has_sides
        else:
            # The sides of a back that has no border cannot be found by their colour.
            is_whole = straight() and rough and (has_sides or self._is_whole(rough, UNDERSIZE_MM))
        if is_whole and abs(start.turn) <= MOST_TURN:
            # One probe may be wrong, so two must find that it is too large.
            if (excess > OVERSIZE_MM).sum() > 1:
                # A window may crop a turned card to an outline that is square to the seat.
                is_turned = (
                    straight() and abs(_slant(straight_edges()) - start.turn) > MOST_TURN / 2
                )
                return self._found(Shape.ASKEW if is_turned else Shape.SEVERAL, start)
            seated = self._centred(start, depths) if has_sides else start
            found = self._found(Shape.SEATED, seated._replace(size=self._size))
            return found._replace(is_crowded=is_crowded)
        rough = rough or everything
        is_askew = self._overlaps_seat(rough) and straight()
        return self._found(Shape.ASKEW if is_askew else Shape.OTHER_OBJECT, rough)

    @property
    def is_one_whole_card(self) -> bool:
        """Whether the calibration card has a card's shape, with no second card sticking out."""
        widths = np.nan_to_num(self._usual_depths.sum(axis=0))[0]
        flare_mm = np.median(widths[[0, 1, -2, -1]]) - widths[len(widths) // 2]
        return bool(flare_mm < 1 and self._size[0] < WIDEST_MM)

    def is_bare_in(self, frame: Picture) -> bool:
        """Whether every edge that the empty box does not have lies clear of the seat."""
        outline = self._rough_outline(frame)
        return not (outline and self._overlaps_seat(outline))

    def shows_a_card(self, frame: Picture) -> bool:
        """Whether a card shows. It does not use the empty box's picture, and so can check it."""
        # Near a window's rim only the probes can find a card, which is smaller than the window.
        widths = first_steps(frame, self._in_frame(self._probes)).sum(axis=0)
        if (np.median(widths, axis=1) < OVERSIZE_MM).all():
            return True
        # A card that has slid along or across the box still has a card's exact width or length.
        # The probes nearest to the corners may miss it, so they are ignored.
        if (np.abs(widths[:, 1:-1]) < OVERSIZE_MM).all(axis=1).any():
            return True
        edges = self._edges.find(frame, self._threshold_around)
        ends = self._edges.straight(edges, frame, self._paper)
        # A card that is out of place has an edge that crosses the seat. A window's rim does not.
        crosses_seat = (np.abs(ends[::2] + ends[1::2]) < self._size).all(axis=1).any()
        found = self._rectangle_around(ends) if crosses_seat else None
        is_whole = found and self._is_whole(found, ROUGH_UNDERSIZE_MM)
        return bool(found and is_whole and not self._is_too_large(found))

    def sides_seen(self) -> list[Points]:
        """Where each side of the calibration card was found, clockwise from the top.

        The two probes nearest to the rounded corners are left out, since they would tilt the side.
        """
        (left, top), (right, bottom) = probes_around(self._size, self._usual_depths[..., None])
        sides = (side[1:-1].mean(axis=(1, 2)) for side in (top, right, bottom, left))
        return [self._in_frame(side)[~np.isnan(side[:, 0])] for side in sides]

    def _measure_sides(
        self, frame: Picture, start: _Rectangle, empty: Picture
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        probes_px = self._in_frame(start.place(self._probes))
        backgrounds = (empty, self._without_card)
        return find_sides(frame, backgrounds, self.in_view, probes_px, self._pixels_a_mm)

    def _centred(self, start: _Rectangle, depths: NDArray[Any]) -> _Rectangle:
        """A card's rectangle, shifted and turned to lie midway between the measured sides."""
        middles, half = (depths[1] - depths[0]) / 2, len(PROBE_POSITIONS) // 2
        levers = PROBE_POSITIONS * self._size[::-1, None] * [[-1], [1]]
        turn = _median(
            (middles[:, -half:] - middles[:, :half]) / (levers[:, -half:] - levers[:, :half])
        )
        shift = np.array([_median(each) for each in middles - turn * levers])
        return _Rectangle(start.place(shift), self._size, start.turn + turn)

    def _rough_outline(self, frame: Picture) -> _Rectangle | None:
        """The rectangle around every edge that the empty box does not have."""
        edges = self._edges.find(frame, self._threshold)
        return self._rectangle_around(self._edges.outermost(edges))

    def _rectangle_around(self, points: Points) -> _Rectangle | None:
        """The rectangle around the points, at the angle at which it best fits a card's size."""
        if not len(points):
            return None
        along = (cv2.convexHull(points)[:, 0] @ _AXES).reshape(-1, 2, len(_TURNS))
        least, most = along.min(axis=0), along.max(axis=0)
        sizes = most - least
        best = ((sizes - self._size[:, None]).clip(0) + sizes / 100).sum(axis=0).argmin()
        unmoved = _Rectangle(np.zeros(2, np.float32), sizes[:, best], float(_TURNS[best]))
        return unmoved._replace(centre=unmoved.place((least[:, best] + most[:, best]) / 2))

    def _overlaps_seat(self, rectangle: _Rectangle) -> bool:
        return cv2.intersectConvexConvex(rectangle.corners, self._in_seat.corners)[0] > 0

    def _is_too_large(self, rough: _Rectangle) -> bool:
        return bool((rough.size > self._rough_size + ROUGH_OVERSIZE_MM).any())

    def _is_whole(self, rectangle: _Rectangle, within_mm: float) -> bool:
        """Whether it is as large as a card, and lies nearly straight."""
        is_large = (rectangle.size > self._size - within_mm).all()
        return bool(is_large and abs(rectangle.turn) <= MOST_TURN)

    def _found(self, shape: Shape, rectangle: _Rectangle) -> Silhouette:
        return Silhouette(shape, (self._in_frame(rectangle.corners),))

    def _in_frame(self, points: Points) -> Quad:
        return np.asarray(cv2.perspectiveTransform(points[None], self._to_frame)[0], np.float32)


def _slant(ends: Points) -> float:
    """The angle between the longest of these straight edges and the nearest side of the seat."""
    if not len(directions := ends[1::2] - ends[::2]):
        return 0
    across, down = directions[np.hypot(*directions.T).argmax()]
    return float((np.arctan2(down, across) + np.pi / 4) % (np.pi / 2) - np.pi / 4)


def _median(values: NDArray[Any]) -> float:
    known: list[float] = values[~np.isnan(values)].tolist()
    return median(known) if known else 0


def _nearer(ours: Picture, theirs: Picture) -> Picture:
    """A mask of the pixels that are no further from the first mask than from the second."""
    if not theirs.any():
        return ~theirs
    to_ours, to_theirs = (cv2.distanceTransform(~each, cv2.DIST_L2, 3) for each in (ours, theirs))
    return cv2.compare(to_ours, to_theirs, cv2.CMP_LE)


def _painted_over(with_card: Picture, empty: Picture, card: Picture, around: Picture) -> Picture:
    """`with_card`, with the card painted over by the empty box at a matching exposure."""
    gains = np.divide(cv2.mean(with_card, around)[:3], np.add(cv2.mean(empty, around)[:3], 1))
    return cv2.copyTo(cv2.transform(empty, np.diag(gains)), card, with_card.copy())
