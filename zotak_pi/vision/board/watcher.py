"""Follows the board through a camera's frames. A card counts from lying still until it is gone.

A card that cannot be seen is not gone: an arm or a stack of chips may be over it. It is gone only
when its place shows the bare table.
"""

from itertools import chain

import numpy as np

from zotak_pi.game.inputs import FLOP_CARDS, MOST_BOARD_CARDS, Board
from zotak_pi.vision.board.bare import BareTable, nowhere, place_of
from zotak_pi.vision.board.reader import BoardReader, BoardReading
from zotak_pi.vision.board.rows import row_among
from zotak_pi.vision.board.tracks import STILL_LOOKS, STILL_SECONDS, Track, look_swept
from zotak_pi.vision.framer import Outline
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.thumbnails import differ
from zotak_pi.vision.views import Photo, Picture

LOOK_SECONDS, SECOND_LOOK_SECONDS = 0.09, 2.0
"""The time between looks while anything is going on, and while nothing is."""
STILL, NUDGED, SLID = 0.08, 0.2, 0.65
"""In card widths: how far a still card's middle may seem to wander, how far a laid card's may, and
within what distance a new card can only be an old one that has been moved."""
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
        self._laid: list[Track] = []
        """In the order in which they came."""
        self._arriving: list[Track] = []
        self._bare = BareTable()
        self._told: Board | None = None
        self._row: list[Track] = []
        """The cards that were last told of."""
        self._last_look: Picture | None = None
        self._looked_at = self._changed_at = -np.inf
        self._started_at, self._swept_since = np.inf, np.inf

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
        self._started_at = min(self._started_at, seconds)
        photo = Photo(self._framing.picture_in(frame))
        self._look(photo, thumbnail, seconds)
        is_ready = seconds - self._started_at >= STILL_SECONDS
        return self._news(photo, seconds) if is_ready else None

    @property
    def _is_settled(self) -> bool:
        return all(track.looks > 3 * STILL_LOOKS for track in self._arriving)

    def _look(self, photo: Photo, thumbnail: Picture, seconds: float) -> None:
        # A board that has not been calibrated may be a small part of the picture.
        outlines = self._reader.find(photo, search=not self._framing.region.corners)
        found = [self._follow(outline, photo, thumbnail, seconds) for outline in outlines]
        self._arriving = [track for track in found if track not in self._laid]
        if not self._bare.is_known and self._is_only_print():
            self._bare.learn(thumbnail)
        taken = np.any([nowhere(), *(track.place for track in (*found, *self._laid))], axis=0)
        bare = self._bare.shows_in(thumbnail, taken)
        faces = [each for each in found if self._is_a_face(each) and not each.may_be_print(bare)]
        # A card that has been moved into another's place must not count twice.
        moved = {each.shows.card for each in faces if each in self._laid} - {None}
        self._laid = [each for each in self._laid if each in faces or each.shows.card not in moved]
        hidden = [track for track in self._laid if track not in faces]
        for track in self._laid:
            is_bare = track in hidden and look_swept([track], thumbnail, bare)
            track.bare_since = (track.bare_since or seconds) if is_bare else None
        faces.sort(key=lambda each: (not each.shows.card, -each.shows.plainness))
        for at, track in enumerate(faces):
            is_due = track in self._arriving and track.is_still(seconds)
            if is_due and self._admit(track, hidden, plainer=faces[:at]):
                track.lay(thumbnail, bare)
        if faces:
            self._swept_since = np.inf
        else:
            self._look_for_sweep(thumbnail, bare, seconds)

    def _follow(self, outline: Outline, photo: Photo, thumbnail: Picture, seconds: float) -> Track:
        for tracks, reach in ((self._arriving, STILL), (self._laid, NUDGED)):
            track = min(tracks, key=lambda each: each.widths_from(outline.quad), default=None)
            if track and track.widths_from(outline.quad) <= reach:
                track.looks += 1
                if track.needs_reading(thumbnail):
                    track.take(self._reader.examine(photo, outline), thumbnail)
                return track
        read = self._reader.examine(photo, outline)
        return Track.of(read, outline.quad, place_of(read.quad, photo), seconds)

    def _is_only_print(self) -> bool:
        """At the start, outlines with no name are part of the table, unless they make a flop."""
        faces = [track.last for track in self._arriving if self._is_a_face(track)]
        is_a_flop = len(faces) >= FLOP_CARDS and any(each.is_a_face([]) for each in faces)
        return not (self._laid or is_a_flop or any(each.card for each in faces))

    def _is_a_face(self, track: Track) -> bool:
        company = self._laid if len(self._laid) > 1 else self._laid + self._arriving
        others = (each.shows for each in company if each is not track)
        return track.last.is_a_face(list(others))

    def _admit(self, track: Track, hidden: list[Track], plainer: list[Track]) -> bool:
        """Count a card that has room. One that has only been moved keeps its turn."""
        old = _predecessor(track, [each for each in hidden if each in self._laid])
        away = hidden if old else [each for each in hidden if each.bare_since]
        others = [each.shows for each in {*self._laid, *plainer} - {*away}]
        if not (track.shows.has_room(others) and self._is_a_face(track)):
            return False
        self._arriving.remove(track)
        if old:
            self._laid[self._laid.index(old)] = track
            self._row = [track if each is old else each for each in self._row]
        else:
            self._laid.append(track)
        return True

    def _look_for_sweep(self, thumbnail: Picture, bare: Picture, seconds: float) -> None:
        """For a look in which no face shows."""
        calm_seconds = seconds - self._changed_at
        is_bare = not self._row or look_swept(self._row, thumbnail, bare)
        self._swept_since = min(self._swept_since, seconds) if is_bare else np.inf
        patience = HIDDEN_SECONDS if self._bare.is_known else HIDDEN_SECONDS_UNTAUGHT
        if calm_seconds > patience or seconds - self._swept_since >= STILL_SECONDS:
            self._laid = []
            if calm_seconds >= BARE_SECONDS:
                self._bare.learn(thumbnail)

    def _news(self, photo: Photo, seconds: float) -> BoardReading | None:
        laid = [each for each in self._laid if not each.is_gone(seconds)]
        flop = self._row[:FLOP_CARDS] if len(self._row) >= FLOP_CARDS else []
        known = {at for at, track in enumerate(laid) if track in flop}
        in_row = row_among([track.shows.quad for track in laid], photo.middle, known)
        # The flop goes from left to right, and the rest in the order in which they came.
        by_age = sorted(in_row)[:MOST_BOARD_CARDS]
        order = sorted(by_age[:FLOP_CARDS], key=in_row.index) + by_age[FLOP_CARDS:]
        reading = BoardReading.of([laid[at].shows for at in order])
        cards, told = reading.cards, self._told
        is_early = seconds - self._started_at < FIRST_WORD_SECONDS
        if told is None and is_early and not self._is_settled:
            return None
        # A sleeve can be the colour of the felt, so only a whole sweep is believed.
        is_only_less = told and self._laid and len(cards) < len(told) and {*cards} <= {*told, None}
        if cards == told or is_only_less:
            return None
        self._told, self._row = cards, [laid[at] for at in order]
        return reading


def _predecessor(track: Track, hidden: list[Track]) -> Track | None:
    """The hidden card that has this one's name, or lay just here, or whose place is bare."""
    hidden = sorted(hidden, key=lambda each: each.widths_from(track.quad))
    new = track.shows
    named = (each for each in hidden if new.card and each.shows.card == new.card)
    # A poorer view of a card that is partly covered is no new card.
    near = (
        each
        for each in hidden
        if each.widths_from(track.quad) < SLID and new.is_as_plain_as(each.shows)
    )
    return next(chain(named, near, (each for each in hidden if each.bare_since)), None)
