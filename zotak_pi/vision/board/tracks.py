"""A track is one outline on the board, followed from frame to frame.

In this module `bare` is a mask of the thumbnail's pixels that look like the bare table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from zotak_pi.vision.board.background import empty_mask, unchanged_pixels
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.geometry import Quad, sides_px
from zotak_pi.vision.images import Picture, differ

STILL_SECONDS, STILL_FRAMES = 0.5, 3
"""A card counts once it has lain still for this long, in at least this many frames."""
SWEPT_SHARE = 0.4
"""A card has gone if this share of its place is bare. It is low because chips may stay there."""
MATCHING_SHARE = 0.75
"""A place matches an earlier thumbnail if this share of its pixels are unchanged."""
FEWEST_FOREGROUND_PIXELS = 8


@dataclass(eq=False)
class Track:
    accepted: Candidate
    """The read that is reported. The card is identified once two reads in a row agree, and a
    later read that fails does not undo that."""
    latest: Candidate
    quad: Quad
    """Where it came to rest."""
    mask: Picture
    """Its place in the thumbnail."""
    since: float
    """When it came to rest."""
    frames: int = 1
    thumbnail_when_named: Picture | None = None
    thumbnail_when_counted: Picture | None = None
    foreground: Picture = field(default_factory=empty_mask)
    """The pixels in which it differed from the bare table when it was counted."""
    bare_since: float | None = None
    is_gone: bool = False
    """A card that has gone is remembered, so that one which replaces it takes its position."""
    is_contradicted: bool = False
    """Whether the latest read was of another card, so that it is no longer identified."""
    is_left_over: bool = False
    """It stayed when the board beside it was swept, as shown hole cards do."""

    @classmethod
    def of(cls, read: Candidate, quad: Quad, mask: Picture, seconds: float) -> "Track":
        return cls(replace(read, card=None), read, quad, mask, seconds)

    def widths_from(self, quad: Quad) -> float:
        """The distance between the two middles, in card widths."""
        distance = np.hypot(*(quad - self.quad).mean(axis=0))
        return float(distance / min(sides_px(self.quad)))

    def is_still(self, seconds: float) -> bool:
        return self.frames >= STILL_FRAMES and seconds - self.since >= STILL_SECONDS

    def update_bare_time(self, is_bare: bool, seconds: float) -> None:
        self.bare_since = (self.bare_since or seconds) if is_bare or self.is_gone else None
        self.is_gone |= seconds - (self.bare_since or seconds) >= STILL_SECONDS

    def needs_reading(self, thumbnail: Picture) -> bool:
        before = self.thumbnail_when_named
        return before is None or differ(thumbnail[self.mask], before[self.mask])

    def add_read(self, read: Candidate, thumbnail: Picture) -> None:
        is_agreed = bool(read.card and read.card == self.latest.card)
        self.is_contradicted = bool(self.accepted.card) and read.contradicts(self.accepted)
        self.is_left_over &= not self.is_contradicted
        # A card that is half under a hand can be read as another, so a poorer view is ignored.
        if is_agreed and read.is_as_clear_as(self.accepted):
            self.accepted = read
        elif self.is_contradicted:
            reason = "another card may have been laid"
            self.accepted = replace(self.accepted, card=None, reason=reason)
        elif not self.accepted.card and read.score > self.accepted.score:
            self.accepted = replace(read, card=None)
        self.latest, self.thumbnail_when_named = read, thumbnail if is_agreed else None

    def may_be_table_print(self, bare: Picture) -> bool:
        """Whether this outline may be print on the table, since its place looks bare.

        On a white table a card looks bare too, so an outline that is plainly a card is not print.
        """
        return not self.latest.is_a_card([]) and _share(bare, self.mask) > MATCHING_SHARE

    def remember_appearance(self, thumbnail: Picture, bare: Picture) -> None:
        foreground = self.mask & ~bare
        self.foreground = foreground if foreground.sum() >= FEWEST_FOREGROUND_PIXELS else self.mask
        self.thumbnail_when_counted = thumbnail

    def looks_unchanged(self, thumbnail: Picture, bare: Picture) -> bool:
        if self.thumbnail_when_counted is None:
            return False
        unchanged = unchanged_pixels(thumbnail, self.thumbnail_when_counted) & ~bare
        return _share(unchanged, self.foreground) > MATCHING_SHARE


def mask_of_all(tracks: Sequence[Track]) -> Picture:
    return np.asarray(np.any([empty_mask(), *(track.mask for track in tracks)], axis=0))


def appear_swept(tracks: Sequence[Track], thumbnail: Picture, bare: Picture) -> bool:
    """Whether the bare table shows where these cards lay.

    They are judged together, since chips may hide one card's place.
    """
    if any(track.looks_unchanged(thumbnail, bare) for track in tracks):
        return False
    foreground = np.any([track.foreground for track in tracks], axis=0)
    return min(_share(bare, mask_of_all(tracks)), _share(bare, foreground)) > SWEPT_SHARE


def _share(mask: Picture, within: Picture) -> float:
    """The share of the pixels of `within` that are set in the mask."""
    return float(mask[within].sum() / max(within.sum(), 1))
