"""Follows the board through a camera's frames. A card counts once it has come to rest.

A card that cannot be seen is not gone: an arm or a stack of chips may be over it. It is gone only
when its place shows the bare table.
"""

import numpy as np

from zotak_pi.game.inputs import Board
from zotak_pi.vision.board.background import Background
from zotak_pi.vision.board.reader import BoardReader, BoardReading
from zotak_pi.vision.board.rows import is_region_set
from zotak_pi.vision.board.tracker import Tracker
from zotak_pi.vision.board.tracks import STILL_SECONDS, Track, appear_swept, mask_of_all
from zotak_pi.vision.framing import RECHECK_SECONDS, Framing
from zotak_pi.vision.images import Photo, Picture, differ

BUSY_INTERVAL_SECONDS = 0.09
"""The time between the frames that are analysed while anything moves."""
IDLE_SECONDS = 1.0
"""A board is idle once it has not changed for this long. If it is empty, it is the background."""
HIDDEN_SECONDS, HIDDEN_SECONDS_WITHOUT_BACKGROUND = 20, 3
"""If no card of the row shows and nothing changes for this long, the board is taken to be empty,
even if it does not look like the bare table. The shorter time applies until the camera has seen
the bare table."""


class BoardWatcher:
    def __init__(self, reader: BoardReader, framing: Framing) -> None:
        self._reader, self._framing = reader, framing
        self._tracker = Tracker(reader, in_region=is_region_set(framing.region))
        self._background = Background()
        self._reported: Board | None = None
        self._last_thumbnail: Picture | None = None
        self._analysed_at = self._changed_at = -np.inf
        self._row_active_at = -np.inf
        """When a card of the row was last visible, or anything moved in its place."""
        self._started_at = self._swept_since = np.inf

    def watch(self, frame: Picture, seconds: float) -> BoardReading | None:
        """Take one frame. Returns the cards on the board, if they have changed."""
        if seconds - self._analysed_at < BUSY_INTERVAL_SECONDS:
            return None
        thumbnail = self._framing.thumbnail_of(frame)
        if self._framing.mirror:
            thumbnail = thumbnail[:, ::-1]
        self._time_changes(thumbnail, seconds)
        is_idle = self._analysed_at - self._changed_at > IDLE_SECONDS and self._tracker.is_settled
        if is_idle and seconds - self._analysed_at < RECHECK_SECONDS:
            return None
        self._last_thumbnail, self._analysed_at = thumbnail, seconds
        self._started_at = min(self._started_at, seconds)
        photo = Photo(self._framing.picture_in(frame))
        visible = self._analyse(photo, thumbnail, seconds)
        return self._report(photo) if self._is_ready(visible, seconds) else None

    def _time_changes(self, thumbnail: Picture, seconds: float) -> None:
        before, row = self._last_thumbnail, mask_of_all(self._tracker.row)
        if before is None or differ(thumbnail, before):
            self._changed_at = seconds
        if before is None or not row.any() or differ(thumbnail[row], before[row]):
            self._row_active_at = seconds

    def _analyse(self, photo: Photo, thumbnail: Picture, seconds: float) -> list[Track]:
        """Bring the tracks up to date. Returns the cards that are visible."""
        tracker, background = self._tracker, self._background
        # A board that has not been calibrated may be a small part of the picture.
        outlines = self._reader.find_outlines(photo, search=not self._framing.region.corners)
        found = tracker.match(outlines, photo, thumbnail, seconds)
        if not background.is_known and tracker.sees_only_table_print:
            background.learn(thumbnail)
        bare = background.bare_pixels(thumbnail, mask_of_all([*found, *tracker.counted]))
        visible = [
            track
            for track in found
            if tracker.is_a_card(track) and not track.may_be_table_print(bare)
        ]
        tracker.count(visible, thumbnail, bare, seconds)
        if any(track in visible for track in tracker.row):
            self._row_active_at, self._swept_since = seconds, np.inf
        elif tracker.row and self._is_swept(thumbnail, bare, seconds):
            tracker.sweep(visible, swept_at=min(self._swept_since, self._row_active_at))
            self._swept_since = np.inf
        elif not (tracker.row or visible) and seconds - self._changed_at >= IDLE_SECONDS:
            tracker.sweep(visible, swept_at=seconds)
            background.learn(thumbnail)
        return visible

    def _is_swept(self, thumbnail: Picture, bare: Picture, seconds: float) -> bool:
        is_bare = appear_swept(self._tracker.row, thumbnail, bare)
        self._swept_since = min(self._swept_since, seconds) if is_bare else np.inf
        limit = HIDDEN_SECONDS if self._background.is_known else HIDDEN_SECONDS_WITHOUT_BACKGROUND
        has_timed_out = seconds - self._row_active_at > limit
        return has_timed_out or seconds - self._swept_since >= STILL_SECONDS

    def _is_ready(self, visible: list[Track], seconds: float) -> bool:
        """Whether to report. Cards that were there at the start, or were moved, must rest first."""
        reported, tracker = self._reported, self._tracker
        if reported is None:
            waited = seconds - self._started_at
            return waited >= (STILL_SECONDS if tracker.is_settled else RECHECK_SECONDS)
        moving = {each.latest.card for each in tracker.pending if not each.is_still(seconds)}
        is_reported_card_moving = any(card in moving for card in reported if card)
        return not (is_reported_card_moving or any(track.is_contradicted for track in visible))

    def _report(self, photo: Photo) -> BoardReading | None:
        tracker, reported = self._tracker, self._reported
        board = tracker.board_now(photo)
        reading = BoardReading.of([track.accepted for track in board])
        cards = reading.cards
        # A sleeve can be the colour of the felt, so cards are reported gone only if all are swept.
        has_only_lost = reported and len(cards) < len(reported) and {*cards} <= {*reported, None}
        is_elsewhere = tracker.has_flop and not any(track in tracker.row for track in board)
        if tracker.board and (has_only_lost or is_elsewhere):
            return None
        self._reported = cards
        tracker.remember_reported(board, photo)
        return None if cards == reported else reading
