"""Which outlines on the board count as cards, and which of those make its row."""

from dataclasses import replace
from itertools import chain

from zotak_pi.game.inputs import FLOP_CARDS, MOST_BOARD_CARDS
from zotak_pi.vision.board.bare import place_of
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.board.rows import row_among
from zotak_pi.vision.board.tracks import STILL_LOOKS, Track, look_swept
from zotak_pi.vision.detect import Outline
from zotak_pi.vision.images import Photo, Picture

STILL, NUDGED, SLID = 0.08, 0.2, 0.65
"""In card widths: how far a still card's middle may seem to wander, how far a laid card's may, and
within what distance a new card can only be an old one that has been moved."""


class Tally:
    def __init__(self, reader: BoardReader) -> None:
        self._reader = reader
        self.laid: list[Track] = []
        self.arriving: list[Track] = []
        self.row: list[Track] = []
        """The cards that were last told of."""

    @property
    def is_settled(self) -> bool:
        return all(track.looks > 3 * STILL_LOOKS for track in self.arriving)

    @property
    def has_flop(self) -> bool:
        return len(self.row) >= FLOP_CARDS

    @property
    def is_only_print(self) -> bool:
        """At the start, outlines with no name are part of the table, unless they make a flop."""
        faces = [track.last for track in self.arriving if self.is_a_face(track)]
        is_a_flop = len(faces) >= FLOP_CARDS and any(each.is_a_face([]) for each in faces)
        return not (self.laid or is_a_flop or any(each.card for each in faces))

    def follow(
        self, outlines: list[Outline], photo: Photo, thumbnail: Picture, seconds: float
    ) -> list[Track]:
        found = [self._track_of(outline, photo, thumbnail, seconds) for outline in outlines]
        self.arriving = [track for track in found if track not in self.laid]
        return found

    def is_a_face(self, track: Track) -> bool:
        company = self.laid if len(self.laid) > 1 else self.laid + self.arriving
        return track.last.is_a_face([each.shows for each in company if each is not track])

    def count(self, faces: list[Track], thumbnail: Picture, bare: Picture, seconds: float) -> None:
        """Lay those of the faces in sight that have come to rest."""
        # A card that has been moved into another's place must not count twice.
        moved = {each.shows.card for each in faces if each in self.laid} - {None}
        self.laid = [each for each in self.laid if each in faces or each.shows.card not in moved]
        if sum(track.is_contradicted for track in faces) > 1:  # It is another board.
            self.laid = [track for track in self.laid if track in faces]
        hidden = [track for track in self.laid if track not in faces]
        for track in self.laid:
            track.note_bare(track in hidden and look_swept([track], thumbnail, bare), seconds)
        faces = sorted(faces, key=lambda each: (not each.shows.card, -each.shows.plainness))
        for at, track in enumerate(faces):
            is_due = track in self.arriving and track.is_still(seconds)
            if is_due and self._admit(track, hidden, plainer=faces[:at]):
                track.lay(thumbnail, bare)

    def sweep(self, faces: list[Track], left_at: float) -> None:
        """Cards that lay beside a flop before it left are no part of the next."""
        self.laid = [track for track in self.laid if track in faces]
        for track in self.laid:
            track.is_bystander |= self.has_flop and track.since < left_at
        self.row = []

    def row_in(self, photo: Photo) -> list[Track]:
        """The flop goes from left to right, and the rest in the order in which they came."""
        laid = [each for each in self.laid if not (each.is_gone or each.is_bystander)]
        flop = self.row[:FLOP_CARDS] if self.has_flop else []
        known = {at for at, track in enumerate(laid) if track in flop}
        quads = [track.shows.quad for track in laid]
        row = [laid[at] for at in row_among(quads, photo.middle, known)]
        old = [track for track in self.row if track in row] if len(known) == FLOP_CARDS else []
        new = [track for track in row if track not in old]
        if old:
            new.sort(key=lambda track: old[0].widths_from(track.quad))
        return [*old, *new][:MOST_BOARD_CARDS]

    def _track_of(
        self, outline: Outline, photo: Photo, thumbnail: Picture, seconds: float
    ) -> Track:
        lying = [track for track in self.laid if not track.is_gone]
        for tracks, reach in ((self.arriving, STILL), (lying, NUDGED)):
            track = min(tracks, key=lambda each: each.widths_from(outline.quad), default=None)
            if track and track.widths_from(outline.quad) <= reach:
                track.looks, track.is_contradicted = track.looks + 1, False
                if track.needs_reading(thumbnail):
                    track.take(self._reader.examine(photo, outline), thumbnail)
                return track
        read = self._reader.examine(photo, outline)
        return Track.of(read, outline.quad, place_of(read.quad, photo), seconds)

    def _admit(self, track: Track, hidden: list[Track], plainer: list[Track]) -> bool:
        """Count a card that has room. One that has only been moved keeps its turn."""
        old = _predecessor(track, [each for each in hidden if each in self.laid])
        away = hidden if old else [each for each in hidden if each.bare_since]
        others = [each.shows for each in {*self.laid, *plainer} - {*away}]
        outlines = (track.shows, replace(track.shows, quad=track.quad))
        if not (all(each.has_room(others) for each in outlines) and self.is_a_face(track)):
            return False
        self.arriving.remove(track)
        if old:
            is_same = old.shows.card == track.shows.card and not old.is_gone
            track.is_bystander = old.is_bystander and is_same
            self.laid.remove(old)
            self.row = [track if each is old else each for each in self.row]
        self.laid.append(track)
        return True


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
