"""Follows the board through a camera's frames. A card counts from lying still until it is gone.

A card that cannot be seen is not gone: an arm or a stack of chips may be over it. It is gone only
when its place shows the bare table.
"""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import FLOP_CARDS, MOST_BOARD_CARDS, Board
from zotak_pi.vision import views
from zotak_pi.vision.board.reader import (
    BoardReader,
    BoardReading,
    is_crowded_out,
    shows_a_face,
    without_twins,
)
from zotak_pi.vision.board.rows import row_among
from zotak_pi.vision.framing import THUMBNAIL_PX, Framing
from zotak_pi.vision.thumbnails import differ, has_changed_at, is_bare_at
from zotak_pi.vision.views import Photo, Picture, Quad

LOOK_SECONDS, SECOND_LOOK_SECONDS = 0.09, 2.0
"""The time between looks while anything is going on, and while nothing is."""
STILL_SECONDS, STILL_LOOKS = 0.5, 3
STILL, NUDGED, SLID = 0.06, 0.35, 0.65
"""In card widths: how far a still card's middle may seem to wander, how far it may move and still
be followed, and within what distance a new card can only be an old one that has been moved."""
BARE_SECONDS = 1.0
"""An empty board that stays the same for this long is remembered as the bare table."""
SWEPT_SHARE, PRINTED_SHARE = 0.4, 0.8
"""How much of a place must look bare for its card to have gone, though chips may stay there; and
for an outline that has no name to be the table's own print."""
HIDDEN_SECONDS, HIDDEN_SECONDS_UNTAUGHT = 20, 3
"""A board that shows no card and does not change for this long is empty, however it looks. The
second is for a camera that has yet to see the bare table."""


@dataclass(eq=False)
class _Track:
    quad: Quad
    since: float
    """When it came to rest where it is."""
    looks: int = 1
    is_laid: bool = False
    shows_a_face: bool = False
    card: Card | None = None
    last_read: Card | None = None
    as_read: Picture | None = None
    """The board's thumbnail when two reads of this card last agreed."""
    bare_since: float | None = None

    def widths_from(self, quad: Quad) -> float:
        distance = np.hypot(*(quad.mean(axis=0) - self.quad.mean(axis=0)))
        return float(distance / views.sides_px(self.quad)[0])

    def is_gone(self, seconds: float) -> bool:
        return self.bare_since is not None and seconds - self.bare_since >= STILL_SECONDS


class BoardWatcher:
    def __init__(self, reader: BoardReader, framing: Framing) -> None:
        self._reader, self._framing = reader, framing
        self._tracks: list[_Track] = []
        self._bare: deque[Picture] = deque(maxlen=4)
        self._told: Board | None = None
        self._flop: list[_Track] = []
        self._last_look: Picture | None = None
        self._looked_at = self._changed_at = -np.inf
        self._started_at: float | None = None

    def watch(self, frame: Picture, seconds: float) -> BoardReading | None:
        """Take one frame. Returns what the board now holds, if that is news."""
        if seconds - self._looked_at < LOOK_SECONDS:
            return None
        thumbnail = self._framing.thumbnail_of(frame)[:, :: -1 if self._framing.mirror else 1]
        if self._last_look is None or differ(thumbnail, self._last_look):
            self._changed_at = seconds
        is_calm = self._looked_at - self._changed_at > BARE_SECONDS
        if is_calm and self._is_settled and seconds - self._looked_at < SECOND_LOOK_SECONDS:
            return None
        self._last_look, self._looked_at = thumbnail, seconds
        self._started_at = seconds if self._started_at is None else self._started_at
        photo = Photo(self._framing.picture_in(frame))
        self._look(photo, thumbnail, seconds)
        is_ready = seconds - self._started_at >= STILL_SECONDS
        return self._news(photo, seconds) if is_ready else None

    @property
    def _is_settled(self) -> bool:
        return all(track.is_laid or track.looks > 3 * STILL_LOOKS for track in self._tracks)

    def _look(self, photo: Photo, thumbnail: Picture, seconds: float) -> None:
        found = [self._follow(quad, seconds) for quad in self._reader.find(photo)]
        for track in found:
            self._name(track, photo, thumbnail)
        if not self._bare and self._is_only_print(found):
            self._bare.append(thumbnail)
        # A card that is swept away may leave the printed outline of its place.
        seen = [track for track in found if track.shows_a_face or not track.is_laid]
        hidden = [track for track in self._tracks if track.is_laid and track not in seen]
        self._tracks = [track for track in self._tracks if track in seen or track in hidden]
        for track in hidden:
            if not self._is_bare_under(track, photo, thumbnail, SWEPT_SHARE):
                track.bare_since = None
            elif track.bare_since is None:
                track.bare_since = seconds
        for track in sorted(seen, key=lambda each: not each.card):
            track.bare_since = None
            is_still = track.looks >= STILL_LOOKS and seconds - track.since >= STILL_SECONDS
            if is_still and not track.is_laid and self._is_a_card(track):
                self._lay(track, hidden)
        # A card that has been moved must not count twice.
        in_sight = {track.card for track in seen if track.is_laid} - {None}
        self._tracks = [each for each in self._tracks if each in seen or each.card not in in_sight]
        if not any(track.is_laid or track.shows_a_face or track.looks == 1 for track in seen):
            self._look_at_empty_board(thumbnail, seconds)

    def _follow(self, quad: Quad, seconds: float) -> _Track:
        track = min(self._tracks, key=lambda each: each.widths_from(quad), default=None)
        if not track or track.widths_from(quad) > NUDGED:
            self._tracks.append(track := _Track(quad, seconds))
        elif track.widths_from(quad) > STILL:
            track.quad, track.since, track.looks = quad, seconds, 1
        else:
            track.looks += 1
        return track

    def _name(self, track: _Track, photo: Photo, thumbnail: Picture) -> None:
        """A name needs two reads that agree, and outlasts any that fail."""
        place = _in_thumbnail(track.quad, photo)
        if track.looks == 1 or (
            track.as_read is not None and not has_changed_at(place, thumbnail, track.as_read)
        ):
            return
        reading = self._reader.name(photo, track.quad)
        before, track.last_read = track.last_read, reading.card
        is_print = not reading.card and self._is_bare_under(track, photo, thumbnail, PRINTED_SHARE)
        track.shows_a_face = shows_a_face(reading) and not is_print
        if track.last_read and track.last_read == before:
            track.card, track.as_read = before, thumbnail

    def _is_only_print(self, found: list[_Track]) -> bool:
        """At the start, one or two outlines that have no name are part of the table."""
        is_unnamed = all(track.looks > 1 and not track.last_read for track in found)
        return is_unnamed and len(found) < FLOP_CARDS and not self._told

    def _is_a_card(self, track: _Track) -> bool:
        """One that has no name must look like a face, and have room to lie where it is."""
        others = [each.quad for each in self._tracks if each.is_laid and each.bare_since is None]
        return bool(track.card or (track.shows_a_face and not is_crowded_out(track.quad, others)))

    def _lay(self, track: _Track, hidden: list[_Track]) -> None:
        """It takes the place of a hidden card that lay just there, or whose place is bare."""
        track.is_laid = True
        for old in hidden:
            is_same = old.widths_from(track.quad) < SLID
            if old in self._tracks and (is_same or old.bare_since is not None):
                self._tracks.remove(old)

    def _is_bare_under(self, track: _Track, photo: Photo, thumbnail: Picture, share: float) -> bool:
        place = _in_thumbnail(track.quad, photo)
        return any(is_bare_at(place, thumbnail, bare, share) for bare in self._bare)

    def _look_at_empty_board(self, thumbnail: Picture, seconds: float) -> None:
        patience = HIDDEN_SECONDS if self._bare else HIDDEN_SECONDS_UNTAUGHT
        calm_seconds = seconds - self._changed_at
        laid = [track for track in self._tracks if track.is_laid]
        if calm_seconds <= patience and not all(track.is_gone(seconds) for track in laid):
            return
        self._tracks = [track for track in self._tracks if not track.is_laid]
        is_new = all(differ(thumbnail, bare) for bare in self._bare)
        if is_new and (calm_seconds >= BARE_SECONDS or not self._bare):
            self._bare.append(thumbnail)

    def _news(self, photo: Photo, seconds: float) -> BoardReading | None:
        laid = [each for each in self._tracks if each.is_laid and not each.is_gone(seconds)]
        known = {at for at, track in enumerate(laid) if track in self._flop}
        in_row = row_among([track.quad for track in laid], photo.middle, known)
        # The flop goes from left to right, and the rest in the order in which they came.
        by_age = sorted(in_row)[:MOST_BOARD_CARDS]
        order = sorted(by_age[:FLOP_CARDS], key=in_row.index) + by_age[FLOP_CARDS:]
        cards, told = without_twins([laid[at].card for at in order]), self._told
        if told is None and not self._is_settled and seconds - (self._started_at or 0) < 2:
            return None
        # A sleeve can be the colour of the felt, so only a whole sweep is believed.
        is_only_less = told and cards and len(cards) < len(told) and {*cards} <= {*told, None}
        if cards == told or is_only_less:
            return None
        self._told = cards
        self._flop = [laid[at] for at in order[:FLOP_CARDS] if len(order) >= FLOP_CARDS]
        return BoardReading(cards, tuple(laid[at].quad for at in order))


def _in_thumbnail(quad: Quad, photo: Photo) -> Picture:
    """A mask of the card's place."""
    outline = quad * np.divide(THUMBNAIL_PX, (photo.width_px, photo.height_px)) - 0.5
    inner = outline + (outline.mean(axis=0) - outline) * 0.2
    mask = np.zeros(THUMBNAIL_PX[::-1], np.uint8)
    return np.asarray(cv2.fillConvexPoly(mask, inner.round().astype(np.int32), (1,)), bool)
