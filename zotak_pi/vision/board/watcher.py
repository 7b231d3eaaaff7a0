"""Follows the board through a camera's frames. A card counts from lying still until it is gone.

A card that cannot be seen is not gone: an arm or a stack of chips may be over it. It is gone only
when its place shows the bare table.
"""

import numpy as np

from zotak_pi.game.inputs import Board
from zotak_pi.vision.board.bare import BareTable
from zotak_pi.vision.board.reader import BoardReader, BoardReading
from zotak_pi.vision.board.tally import Tally
from zotak_pi.vision.board.tracks import STILL_SECONDS, Track, look_swept, places_of
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.images import Photo, Picture, differ

LOOK_SECONDS, SECOND_LOOK_SECONDS = 0.09, 2.0
"""The time between looks while anything is going on, and while nothing is."""
BARE_SECONDS = 1.0
"""An empty board that stays the same for this long is remembered as the bare table."""
HIDDEN_SECONDS, HIDDEN_SECONDS_UNTAUGHT = 20, 3
"""A board that shows no card and does not change for this long is empty, however it looks. The
second is for a camera that has yet to see the bare table."""
FIRST_WORD_SECONDS = 2
"""At the start, cards that are yet to count are waited for this long."""


class BoardWatcher:
    def __init__(self, reader: BoardReader, framing: Framing) -> None:
        self._reader, self._framing = reader, framing
        self._tally, self._bare = Tally(reader), BareTable()
        self._told: Board | None = None
        self._last_look: Picture | None = None
        self._looked_at = self._changed_at = -np.inf
        self._row_stirred_at = -np.inf
        """When a card of the row last showed, or anything moved in its place."""
        self._started_at = self._swept_since = np.inf

    def watch(self, frame: Picture, seconds: float) -> BoardReading | None:
        """Take one frame. Returns what the board now holds, if that is news."""
        if seconds - self._looked_at < LOOK_SECONDS:
            return None
        thumbnail = self._framing.thumbnail_of(frame)[:, :: -1 if self._framing.mirror else 1]
        self._note_changes(thumbnail, seconds)
        is_calm = self._looked_at - self._changed_at > BARE_SECONDS and self._tally.is_settled
        if is_calm and seconds - self._looked_at < SECOND_LOOK_SECONDS:
            return None
        self._last_look, self._looked_at = thumbnail, seconds
        self._started_at = min(self._started_at, seconds)
        photo = Photo(self._framing.picture_in(frame))
        faces = self._look(photo, thumbnail, seconds)
        return self._news(photo) if self._is_ready(faces, seconds) else None

    def _note_changes(self, thumbnail: Picture, seconds: float) -> None:
        before, places = self._last_look, places_of(self._tally.row)
        if before is None or differ(thumbnail, before):
            self._changed_at = seconds
        if before is None or not places.any() or differ(thumbnail[places], before[places]):
            self._row_stirred_at = seconds

    def _look(self, photo: Photo, thumbnail: Picture, seconds: float) -> list[Track]:
        """Returns the faces that show."""
        tally = self._tally
        # A board that has not been calibrated may be a small part of the picture.
        outlines = self._reader.find(photo, search=not self._framing.region.corners)
        found = tally.follow(outlines, photo, thumbnail, seconds)
        if not self._bare.is_known and tally.is_only_print:
            self._bare.learn(thumbnail)
        bare = self._bare.shows_in(thumbnail, places_of([*found, *tally.laid]))
        faces = [each for each in found if tally.is_a_face(each) and not each.may_be_print(bare)]
        tally.count(faces, thumbnail, bare, seconds)
        if any(track in faces for track in tally.row):
            self._row_stirred_at, self._swept_since = seconds, np.inf
        elif tally.row and self._is_swept(thumbnail, bare, seconds):
            tally.sweep(faces, left_at=min(self._swept_since, self._row_stirred_at))
            self._swept_since = np.inf
        elif not (tally.row or faces) and seconds - self._changed_at >= BARE_SECONDS:
            tally.sweep(faces, left_at=seconds)
            self._bare.learn(thumbnail)
        return faces

    def _is_swept(self, thumbnail: Picture, bare: Picture, seconds: float) -> bool:
        is_bare = look_swept(self._tally.row, thumbnail, bare)
        self._swept_since = min(self._swept_since, seconds) if is_bare else np.inf
        patience = HIDDEN_SECONDS if self._bare.is_known else HIDDEN_SECONDS_UNTAUGHT
        is_given_up = seconds - self._row_stirred_at > patience
        return is_given_up or seconds - self._swept_since >= STILL_SECONDS

    def _is_ready(self, faces: list[Track], seconds: float) -> bool:
        """Cards that have been pushed along are told of once all of them count again."""
        told, tally = self._told, self._tally
        if told is None:
            waited = seconds - self._started_at
            return waited >= (STILL_SECONDS if tally.is_settled else FIRST_WORD_SECONDS)
        resting = {each.last.card for each in tally.arriving if not each.is_still(seconds)}
        return not (resting & {*told} - {None} or any(each.is_contradicted for each in faces))

    def _news(self, photo: Photo) -> BoardReading | None:
        tally, told = self._tally, self._told
        row = tally.row_in(photo)
        reading = BoardReading.of([track.shows for track in row])
        cards = reading.cards
        # A sleeve can be the colour of the felt, so only a whole sweep is believed.
        is_only_less = told and len(cards) < len(told) and {*cards} <= {*told, None}
        is_elsewhere = tally.has_flop and not any(track in tally.row for track in row)
        if tally.row and (is_only_less or is_elsewhere):
            return None
        self._told, tally.row = cards, row
        return None if cards == told else reading
