"""Reads a calibrated box.

The silhouette decides what kind of thing lies in the box, and when that is reported. The card's
face is used only to name it.
"""

from collections import deque
from dataclasses import replace

from zotak_pi.errors import ZotakError
from zotak_pi.game.inputs import Sight
from zotak_pi.vision import geometry
from zotak_pi.vision.box import watcher
from zotak_pi.vision.box.realignment import realigned
from zotak_pi.vision.box.silhouette import Seat, Shape, Silhouette
from zotak_pi.vision.box.unread import FrameReading, SavedUnreadFrames, UnreadCameraFrames
from zotak_pi.vision.box.watcher import AGREEING_READS, AGREEING_SECONDS, HIDDEN_SECONDS
from zotak_pi.vision.framing import RECHECK_SECONDS, Framing
from zotak_pi.vision.images import Photo, Picture, differ
from zotak_pi.vision.landmarks import Drift
from zotak_pi.vision.recogniser import Reading, Recogniser

NO_READ_SECONDS = 0.3
"""No read starts this soon before a card is reported, since some faces take longer than others."""

READING_OF_SHAPE = {
    Shape.NOTHING: Reading(Sight.EMPTY, "the box is empty"),
    Shape.OTHER_OBJECT: Reading(Sight.UNIDENTIFIED, "something shows, but no card lies in the box"),
    Shape.ASKEW: Reading(
        Sight.UNIDENTIFIED, "the card is out of place: straighten it", is_askew=True
    ),
    Shape.SEVERAL: Reading(Sight.SEVERAL, "what lies in the box is larger than one card"),
    Shape.SEATED: Reading(Sight.UNIDENTIFIED, watcher.TOO_FEW),
}
"""The reading for each shape, when no card is named."""


def read_frame(
    recogniser: Recogniser, framing: Framing, frame: Picture, *, search: bool = True
) -> tuple[Reading, Picture]:
    """Reads one frame of a box. Also returns the picture to which the reading's outlines refer."""
    if not (seat := framing.seat_in(frame)):
        reading = recogniser.read(picture := framing.picture_in(frame), search=search)
        if framing.seat:
            warning = "the box was calibrated at another size, so its silhouette was not measured"
            reading = replace(reading, reason=f"{reading.reason}; {warning}")
        return reading, picture
    reading = read_silhouette(recogniser, framing, frame, seat.measure(frame))
    if reading.quads and not reading.card and is_empty_but_moved(framing, frame):
        return Reading(Sight.EMPTY, "the box is empty, but its camera has moved"), frame
    return reading, frame


def read_unread_frames(
    recogniser: Recogniser, framing: Framing, saved: SavedUnreadFrames
) -> tuple[Reading, Picture]:
    """Reads a saved unread burn again, and returns the same pair as `read_frame`."""
    notes, frames, lately_empty = saved
    if notes.has_seat:
        if not (seat := framing.seat_in(frames[0])):
            raise ZotakError(
                f"box {notes.box} kept this frame under a calibration that is not there: copy the "
                "table's calibration.json into the folder that `state` names"
            )
        readings = [
            read_silhouette(recogniser, framing, frame, seat.measure(frame, lately_empty))
            for frame in frames
        ]
        reading, picture = watcher.combine_readings(readings, notes.frames_read), frames[0]
    else:
        readings = []
        for frame in frames:
            found = recogniser.read(framing.picture_in(frame), search=False)
            readings.append(watcher.checked_for_size(framing, frame, found))
        reading = watcher.combine_readings(readings, notes.frames_read, watcher.STILL_TOLERANCE)
        picture = framing.picture_in(frames[0])
    if reading.reason != notes.reason:
        reading = replace(reading, reason=f"{reading.reason}; the table said: {notes.reason}")
    return reading, picture


def is_empty_but_moved(framing: Framing, frame: Picture) -> bool:
    """Whether the camera has moved, and the box is seen to be empty once that move is undone.

    To a camera that has moved, the box's own edges look like a card. No network is used here, so a
    back or an unreadable face keeps the box occupied just as a readable face does.
    """
    seat, landmarks = framing.seat_in(frame), framing.landmarks
    if not (seat and landmarks and landmarks.drift_in(frame)):
        return False
    unmoved = realigned(frame, seat)
    if unmoved is None or landmarks.drift_in(unmoved) is Drift.MOVED:
        return False
    return seat.is_bare_in(unmoved)


def drift_of(recogniser: Recogniser, framing: Framing, frame: Picture) -> Drift | None:
    """Whether to warn staff that the camera has moved or blurred.

    Cards may hide the landmarks, so it is None while a box shows a face or several cards. The
    answer therefore depends on the print, and must never decide what a box reports.
    """
    drift = framing.landmarks.drift_in(frame) if framing.landmarks else None
    if drift and framing.seat:
        reading = recogniser.read(framing.picture_in(frame), search=False)
        if reading.shows_a_face or reading.sight is Sight.SEVERAL:
            return None
    return drift


def watcher_for(
    recogniser: Recogniser, framing: Framing, frame: Picture, arrival_seconds: float | None = None
) -> "SeatWatcher | watcher.BoxWatcher":
    if seat := framing.seat_in(frame):
        return SeatWatcher(recogniser, framing, seat, arrival_seconds or 0)
    return watcher.BoxWatcher(recogniser, framing, arrival_seconds=arrival_seconds)


def read_silhouette(
    recogniser: Recogniser, framing: Framing, frame: Picture, silhouette: Silhouette
) -> Reading:
    """Names the card if it is seated and alone. Any other silhouette has a fixed reading."""
    if silhouette.shape is not Shape.SEATED:
        return replace(READING_OF_SHAPE[silhouette.shape], quads=silhouette.quads)
    (quad,), seat = silhouette.quads, framing.seat
    # What lies beside the card may be a back with no border, whose pattern breaks up its edges.
    if (
        seat
        and silhouette.is_crowded
        and recogniser.is_on_another_card(Photo(frame, seat.in_view), quad)
    ):
        return Reading(Sight.SEVERAL, "another card lies under this one", silhouette.quads)
    return recogniser.read_card(Photo(frame), geometry.flipped(quad) if framing.mirror else quad)


class SeatWatcher:
    """Follows a calibrated box through a camera's frames.

    Every card is read equally often and reported after the same time, whatever its face.
    """

    def __init__(
        self, recogniser: Recogniser, framing: Framing, seat: Seat, arrival_seconds: float = 0
    ) -> None:
        """A new card is reported once it has lain still for `arrival_seconds`, read or not.

        If that is 0, it is reported as soon as it has been read.
        """
        self._recogniser, self.framing, self._seat = recogniser, framing, seat
        self._arrival_seconds = arrival_seconds
        self._lately_empty = self._measured = seat.empty
        self._thumbnail: Picture | None = None
        self._silhouette = self._at_rest = Silhouette(Shape.NOTHING)
        self._measured_at = self._rest_since = self._shape_since = self._reported_at = 0.0
        self._reads: deque[FrameReading] = deque(maxlen=AGREEING_READS)
        self._reads_due = 0
        self._reported: Reading | None = None

    def watch(self, frame: Picture, seconds: float) -> Reading | None:
        """Take one frame. Returns what lies in the box, if that is to be reported now."""
        thumbnail = self.framing.thumbnail_of(frame)
        has_changed = self._thumbnail is None or differ(thumbnail, self._thumbnail)
        is_overdue = seconds - self._measured_at >= RECHECK_SECONDS
        if has_changed:
            self._reads_due = AGREEING_READS
        if (self._reads_due or is_overdue) and (
            has_changed or not self._is_report_imminent(seconds)
        ):
            self._measure(frame, seconds, has_changed=has_changed)
            self._thumbnail = thumbnail
        if not (reading := self._settled_reading(seconds)):
            return None
        if _is_same_report(reading, self._reported) and not self._is_unread_again(reading):
            return None
        self._reported, self._reported_at = reading, seconds
        return reading

    def picture_in(self, frame: Picture) -> Picture:
        """The picture to which a reading's outlines refer."""
        return frame

    def evidence(self, frame: Picture, reading: Reading) -> bytes:
        """A JPEG of the card that lies in its seat, or else of the whole box."""
        if reading.is_askew or reading.sight is Sight.SEVERAL:
            return watcher.evidence_of_box(self.framing, frame)
        return watcher.evidence(frame, reading.quads)

    def unread_frames(self) -> UnreadCameraFrames:
        """The newest frames, with the reason why they name no card."""
        (shape, quads, _), reads = self._silhouette, list(self._reads)
        if shape is Shape.SEATED and reads:
            card = reads[-1].reading.card
            disagreeing = [read for read in reads if card and read.reading.card != card]
            frames, frames_read = (*disagreeing[-1:], reads[-1]), len(reads)
        else:
            frames = (FrameReading(self._measured, replace(READING_OF_SHAPE[shape], quads=quads)),)
            frames_read = 0 if shape is Shape.SEATED else max(len(reads), 1)
        reading = watcher.combine_readings([each.reading for each in frames], frames_read)
        return UnreadCameraFrames(self.framing, reading, frames, frames_read, self._lately_empty)

    def _is_unread_again(self, reading: Reading) -> bool:
        """Whether an unread card has moved and is still unread. It may have been turned over."""
        is_unread = reading.sight is Sight.UNIDENTIFIED and not reading.is_askew
        return is_unread and self._arrival_seconds > 0 and self._rest_since > self._reported_at

    def _measure(self, frame: Picture, seconds: float, *, has_changed: bool) -> None:
        before, now = self._silhouette, self._seat.measure(frame, self._lately_empty)
        is_first = self._thumbnail is None
        self._silhouette, self._measured, self._measured_at = now, frame, seconds
        if is_first or now.shape is not before.shape:
            self._shape_since = seconds
        # An outline can wobble by itself, so a card has moved only if the picture changed too.
        has_moved = not watcher.same_places(self._at_rest.quads, now.quads, watcher.STILL_TOLERANCE)
        if is_first or (has_changed and has_moved) or not _shows_cards(before):
            self._at_rest, self._rest_since = now, seconds
            self._reads.clear()
        if now.shape is Shape.NOTHING and not has_changed:
            self._lately_empty = frame
        # A card that is still sliding is not read, since a slow read could delay its report.
        is_resting = seconds > self._rest_since or not _shows_cards(now)
        if is_resting and not self._is_report_imminent(seconds):
            reading = read_silhouette(self._recogniser, self.framing, frame, now)
            self._reads.append(FrameReading(frame, reading))
            self._reads_due = max(self._reads_due - 1, 0)

    def _is_report_imminent(self, seconds: float) -> bool:
        """Whether a new card will be reported within `NO_READ_SECONDS`."""
        is_unreported = _shows_cards(self._silhouette) and not self._is_reported_occupied
        seconds_left = self._arrival_seconds - (seconds - self._rest_since)
        return is_unreported and self._arrival_seconds > 0 and seconds_left < NO_READ_SECONDS

    @property
    def _is_reported_occupied(self) -> bool:
        return self._reported is not None and self._reported.sight.is_occupied

    def _settled_reading(self, seconds: float) -> Reading | None:
        """What lies in the box, or None if that has not yet lasted for long enough to report."""
        shape = self._silhouette.shape
        if not _shows_cards(self._silhouette):
            # A hand may be hiding a card.
            needed = (
                HIDDEN_SECONDS if shape is Shape.OTHER_OBJECT else AGREEING_SECONDS[Sight.EMPTY]
            )
            return (
                READING_OF_SHAPE[Shape.NOTHING] if seconds - self._shape_since >= needed else None
            )
        rested = seconds - self._rest_since
        lasted = min(seconds - self._shape_since, rested)
        reads = [each.reading for each in self._reads] if len(self._reads) == AGREEING_READS else []
        is_read = bool(reads) and all(each.card and each.card == reads[0].card for each in reads)
        unread = self.unread_frames().reading
        if shape is Shape.SEATED:
            unread = replace(unread, sight=Sight.UNIDENTIFIED, is_askew=False)
        if self._arrival_seconds and not self._is_reported_occupied:
            if rested < self._arrival_seconds:
                return None
            return reads[-1] if is_read else replace(unread, sight=Sight.UNIDENTIFIED)
        if is_read:
            return reads[-1] if rested >= AGREEING_SECONDS[Sight.CARD] else None
        # One poor frame of a card that has already been read changes nothing.
        card = self._reported and self._reported.card
        is_still_read = bool(card) and any(each.card == card for each in reads)
        if not reads or is_still_read or lasted < AGREEING_SECONDS[unread.sight]:
            return None
        return unread


def _shows_cards(silhouette: Silhouette) -> bool:
    return silhouette.shape not in (Shape.NOTHING, Shape.OTHER_OBJECT)


def _is_same_report(now: Reading, last: Reading | None) -> bool:
    if last is None:
        return False
    return (now.sight, now.card, now.is_askew) == (last.sight, last.card, last.is_askew)
