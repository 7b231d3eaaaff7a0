"""Works out how a camera sees a place, from pictures of it with cards and without."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from zotak_pi.game.inputs import MOST_BOARD_CARDS
from zotak_pi.game.places import Place
from zotak_pi.game.refusals import RefusedError
from zotak_pi.vision import geometry
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.board.rows import region_around_row
from zotak_pi.vision.box.silhouette import Seat, Shape
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Picture
from zotak_pi.vision.landmarks import Landmarks
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Corners, Region

MARGIN = 0.22
"""A box's region extends this share of a card's side beyond the card, which may lie off centre."""
MOST_GAIN = 4
"""How many times lighter or darker a box's surroundings may look when its card is lifted."""
MOST_REFINEMENTS = 12
SETTLED = 0.005
"""A seat is refined until no corner moves by more than this share of the card's length."""
FEWEST_POINTS = 3
"""A line is fitted to a side of the card only if the side is found at this many points."""


def frame_box(recogniser: Recogniser, with_card: Picture, *, mirror: bool) -> Framing:
    """The first step in calibrating a box. It has no seat until `learn_empty` is called too."""
    corners = _corners_of_card(recogniser, with_card, mirror=mirror)
    return Framing(region_around(with_card, corners), mirror, calibration_frame=with_card)


def learn_empty(recogniser: Recogniser, framing: Framing, empty: Picture) -> Framing:
    """The second step. It checks that the box really is empty, and adds the seat to the framing."""
    if (with_card := framing.calibration_frame) is None:
        raise RefusedError("the box must be calibrated with a card first: lay one in it")
    if empty.shape != with_card.shape:
        raise RefusedError("the two pictures differ in size: take both with the same camera")
    reading = recogniser.read(framing.picture_in(empty), search=False)
    corners = _corners_of_card(recogniser, with_card, mirror=framing.mirror)
    seat = _seat_near(corners, empty, with_card)
    rough_seat = seat or Seat(corners, empty, with_card)
    if reading.shows_a_face or any(framing.fits(quad, empty) for quad in reading.quads):
        raise RefusedError("a card lies in the box that should be empty: lift it first")
    if not _has_same_surroundings(rough_seat):
        raise RefusedError(
            "the box's surroundings do not look as they did with the card: see that nothing covers "
            "the lens, and if the camera has moved, calibrate with a card again"
        )
    if rough_seat.shows_a_card(empty):
        raise RefusedError(
            "a card's outline shows in the box that should be empty: lift it first. If there is "
            "none, a card looks too like the empty window: light it better, and calibrate again"
        )
    if not seat:
        raise RefusedError(
            "the card's edges cannot be told from the empty box: see that the box is empty, light "
            "the card better, and calibrate again with one card clear of the box's edges"
        )
    if not seat.is_one_whole_card:
        raise RefusedError(
            "what lay in the box does not have the shape of one card: calibrate again, with one "
            "card in the middle of the box"
        )
    return replace(framing, empty_thumbnail=framing.thumbnail_of(empty), seat=seat)


def frame_board(
    reader: BoardReader, frame: Picture, corners: Corners | None = None, *, mirror: bool
) -> Framing:
    """Calibrates the board. Without `corners`, the frame must show five cards in their places."""
    if not corners:
        if len(row := reader.read(frame).quads) != MOST_BOARD_CARDS:
            raise RefusedError(
                f"{len(row)} cards are seen in a row: lay five face up in their places, "
                "or mark the board's corners"
            )
        shares = (region_around_row(row) / frame.shape[1::-1]).clip(0, 1).round(4)
        corners = tuple((across, down) for across, down in shares.tolist())
    return Framing(Region(corners=corners), mirror, calibration_frame=frame)


def check_apart(place: Place, framing: Framing, same_camera: Mapping[Place, Framing]) -> None:
    """Refuses a framing that overlaps another calibrated place of the same camera."""
    for other, theirs in same_camera.items():
        if other is not place and theirs.region != Region() and framing.overlaps_too_much(theirs):
            raise RefusedError(
                f"that is the place of {other.label}, so nothing has changed. Lay the card in "
                f"{place.label} itself, or first calibrate {other.label} somewhere else"
            )


def region_around(frame: Picture, corners: Quad) -> Region:
    """The region of the box in which this card lies."""
    height, width = frame.shape[:2]
    room = geometry.grown(corners, MARGIN) / (width, height)
    (left, top), (right, bottom) = (
        np.clip([room.min(axis=0), room.max(axis=0)], 0, 1).round(3).tolist()
    )
    card_size = round(geometry.sides_px(corners)[1] / height, 3)
    return Region(left=left, top=top, right=right, bottom=bottom, card_size=card_size)


def _corners_of_card(recogniser: Recogniser, frame: Picture, *, mirror: bool) -> Quad:
    """The outline of the one card, in the coordinates of the frame before any mirror is undone."""
    reading = recogniser.read(Framing(mirror=mirror).picture_in(frame))
    # The card need not be read: its design may be one that has yet to be learnt.
    if not reading.classification:
        raise RefusedError(f"{reading.reason}: lay one card in the box, and none anywhere else")
    (quad,) = reading.quads
    return geometry.flipped(quad * (-1, 1) + (frame.shape[1], 0)) if mirror else quad


def _seat_near(corners: Quad, empty: Picture, with_card: Picture) -> Seat | None:
    """Refines the networks' outline of the card into a seat. None if its sides are not found.

    That outline may be some millimetres too large, as when it follows a window's rim, so smaller
    ones are tried too.
    """
    for shrink in (0, 0.03, 0.06):
        seat = _settled(Seat(geometry.grown(corners, -shrink), empty, with_card))
        if seat and seat.measure(with_card).shape is Shape.SEATED:
            return seat
    return None


def _settled(seat: Seat) -> Seat | None:
    """Moves a seat onto the sides that it finds, until it stays put. None if it never does."""
    for _ in range(MOST_REFINEMENTS):
        if min(map(len, sides := seat.sides_seen())) < FEWEST_POINTS:
            break
        before, seat = seat.corners, Seat(_where_sides_meet(sides), seat.empty, seat.with_card)
        if np.abs(seat.corners - before).max() < SETTLED * geometry.sides_px(before)[1]:
            return seat
    return None


def _where_sides_meet(sides: list[Quad]) -> Quad:
    """Fits a line to the points on each side, and returns the corners where the lines cross."""
    fits = (cv2.fitLine(side, cv2.DIST_L1, 0, 0.01, 0.01).ravel() for side in sides)
    lines = np.array(
        [np.cross([x, y, 1], [x + across, y + down, 1]) for across, down, x, y in fits]
    )
    corners = np.cross(np.roll(lines, 1, axis=0), lines)
    return np.asarray(corners[:, :2] / corners[:, 2:], np.float32)


def _has_same_surroundings(seat: Seat) -> bool:
    levels = [sum(cv2.mean(each, seat.surroundings)) + 1 for each in (seat.with_card, seat.empty)]
    has_drifted = Landmarks(seat.with_card, seat.surroundings).drift_in(seat.empty)
    return max(levels) < MOST_GAIN * min(levels) and not has_drifted
