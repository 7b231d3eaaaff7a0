"""Matches each frame's outlines to tracks, and decides which tracks count, and in what order."""

from dataclasses import replace
from itertools import chain

from zotak_pi.game.inputs import FLOP_CARDS
from zotak_pi.vision.board.background import pixels_inside
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.board.rows import board_among, longest_row
from zotak_pi.vision.board.tracks import STILL_FRAMES, Track, appear_swept
from zotak_pi.vision.detect import Outline
from zotak_pi.vision.images import Photo, Picture

STILL_WIDTHS, NUDGED_WIDTHS = 0.08, 0.2
"""How far an outline may move and keep its track, in card widths: before it counts, and after."""
MOVED_WIDTHS = 0.65
"""A new card within this many card widths of a hidden one is that card, since both cannot fit."""


class Tracker:
    def __init__(self, reader: BoardReader, *, in_region: bool) -> None:
        self._reader, self._in_region = reader, in_region
        self.counted: list[Track] = []
        """The cards that have come to rest, whether or not they are visible now."""
        self.pending: list[Track] = []
        """The outlines in the latest frame that have not yet been counted as cards."""
        self.board: list[Track] = []
        """The cards that were last reported, in order."""
        self.row: list[Track] = []
        """Those of them that lie in a row. The board has been swept when these have gone, even
        if hole cards stay in the region."""

    @property
    def is_settled(self) -> bool:
        """Whether every pending outline has had ample time to count."""
        return all(track.frames > 3 * STILL_FRAMES for track in self.pending)

    @property
    def has_flop(self) -> bool:
        return len(self.board) >= FLOP_CARDS

    @property
    def sees_only_table_print(self) -> bool:
        """Whether no card is in view. Unnamed outlines count as print, unless they make a flop."""
        cards = [track.latest for track in self.pending if self.is_a_card(track)]
        is_a_flop = len(cards) >= FLOP_CARDS and any(each.is_a_card([]) for each in cards)
        return not (self.counted or is_a_flop or any(each.card for each in cards))

    def match(
        self, outlines: list[Outline], photo: Photo, thumbnail: Picture, seconds: float
    ) -> list[Track]:
        """Returns the track of each outline. An outline in a new position starts a new track."""
        found = [self._track_of(outline, photo, thumbnail, seconds) for outline in outlines]
        self.pending = [track for track in found if track not in self.counted]
        return found

    def is_a_card(self, track: Track) -> bool:
        others = self.counted if len(self.counted) > 1 else self.counted + self.pending
        return track.latest.is_a_card([each.accepted for each in others if each is not track])

    def count(
        self, visible: list[Track], thumbnail: Picture, bare: Picture, seconds: float
    ) -> None:
        """Count the visible cards that have come to rest, and note which hidden ones have gone."""
        # A card that has been moved into another's place must not count twice.
        names = {each.accepted.card for each in visible if each in self.counted} - {None}
        self.counted = [
            each for each in self.counted if each in visible or each.accepted.card not in names
        ]
        if sum(track.is_contradicted for track in visible) > 1:  # A new board has been dealt.
            self.counted = [track for track in self.counted if track in visible]
        hidden = [track for track in self.counted if track not in visible]
        for track in self.counted:
            track.update_bare_time(
                track in hidden and appear_swept([track], thumbnail, bare), seconds
            )
        visible = sorted(visible, key=lambda each: each.accepted.priority, reverse=True)
        for index, track in enumerate(visible):
            is_due = track in self.pending and track.is_still(seconds)
            if is_due and self._admit(track, hidden, clearer=visible[:index]):
                track.remember_appearance(thumbnail, bare)

    def sweep(self, visible: list[Track], swept_at: float) -> None:
        """Forget the board. Cards that lay beside it before the sweep do not start the next one."""
        self.counted = [track for track in self.counted if track in visible]
        for track in self.counted:
            track.is_left_over |= self.has_flop and track.since < swept_at
        self.board, self.row = [], []

    def board_now(self, photo: Photo) -> list[Track]:
        """The flop goes from left to right, and later cards in the order in which they came."""
        cards = [each for each in self.counted if not (each.is_gone or each.is_left_over)]
        quads, flop = [track.accepted.quad for track in cards], self._flop_among(cards)
        board = [
            cards[index]
            for index in board_among(quads, photo.middle, flop, in_region=self._in_region)
        ]
        old = [track for track in self.board if track in board] if len(flop) == FLOP_CARDS else []
        new = [track for track in board if track not in old]
        if old:
            # If several cards came at once, those in the row go first, by distance from the flop.
            row = self._row_among(board, photo)
            new.sort(key=lambda track: (track not in row, old[0].widths_from(track.quad)))
        return [*old, *new]

    def remember_reported(self, board: list[Track], photo: Photo) -> None:
        if board != self.board:
            self.board = board
            self.row = self._row_among(board, photo)

    def _row_among(self, tracks: list[Track], photo: Photo) -> list[Track]:
        quads = [track.accepted.quad for track in tracks]
        row = longest_row(quads, photo.middle, self._flop_among(tracks))
        return [tracks[index] for index in row]

    def _flop_among(self, tracks: list[Track]) -> set[int]:
        flop = self.board[:FLOP_CARDS] if self.has_flop else []
        return {index for index, track in enumerate(tracks) if track in flop}

    def _track_of(
        self, outline: Outline, photo: Photo, thumbnail: Picture, seconds: float
    ) -> Track:
        lying = [track for track in self.counted if not track.is_gone]
        for tracks, reach in ((self.pending, STILL_WIDTHS), (lying, NUDGED_WIDTHS)):
            track = min(tracks, key=lambda each: each.widths_from(outline.quad), default=None)
            if track and track.widths_from(outline.quad) <= reach:
                track.frames, track.is_contradicted = track.frames + 1, False
                if track.needs_reading(thumbnail):
                    track.add_read(self._reader.classify(photo, outline), thumbnail)
                return track
        read = self._reader.classify(photo, outline)
        return Track.of(read, outline.quad, pixels_inside(read.quad, photo), seconds)

    def _admit(self, track: Track, hidden: list[Track], clearer: list[Track]) -> bool:
        """Count a card unless others take its space. A card that was moved keeps its order."""
        old = _replaced_by(track, [each for each in hidden if each in self.counted])
        away = hidden if old else [each for each in hidden if each.bare_since]
        others = [each.accepted for each in {*self.counted, *clearer} - {*away}]
        outlines = (track.accepted, replace(track.accepted, quad=track.quad))
        if not (all(each.fits_beside(others) for each in outlines) and self.is_a_card(track)):
            return False
        self.pending.remove(track)
        if old:
            is_same = old.accepted.card == track.accepted.card and not old.is_gone
            track.is_left_over = old.is_left_over and is_same
            self.counted.remove(old)
            self.board, self.row = (
                [track if each is old else each for each in cards]
                for cards in (self.board, self.row)
            )
        self.counted.append(track)
        return True


def _replaced_by(track: Track, hidden: list[Track]) -> Track | None:
    """The hidden card that this new track is taken to be, after a move, if there is one.

    It is the card with the same name, or else one that lay just here, or else one whose place now
    shows the bare table.
    """
    hidden = sorted(hidden, key=lambda each: each.widths_from(track.quad))
    new = track.accepted
    named = (each for each in hidden if new.card and each.accepted.card == new.card)
    # A poorer view of a card that is partly covered does not replace it.
    near = (
        each
        for each in hidden
        if each.widths_from(track.quad) < MOVED_WIDTHS and new.is_as_clear_as(each.accepted)
    )
    return next(chain(named, near, (each for each in hidden if each.bare_since)), None)
