"""One outline on the board, from look to look."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from zotak_pi.vision.board.bare import alike, nowhere
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.geometry import Quad, sides_px
from zotak_pi.vision.images import Picture, differ

STILL_SECONDS, STILL_LOOKS = 0.5, 3
SWEPT_SHARE, PRINTED_SHARE = 0.4, 0.75
"""How much of a place must look bare for its card to have gone, though chips may stay there; and
for an outline to be suspected of being the table's own print."""
UNCHANGED_SHARE = 0.75
"""A card is still there if this much of it looks as it did when it was laid."""
PLAIN_IF_BARE = 20
"""A white card on a white table looks much like it, so a very plain face counts even so."""
FEWEST_TELLTALES = 8


@dataclass(eq=False)
class Track:
    shows: Candidate
    """The read that stands. A name needs two reads that agree, and outlasts any that only fail."""
    quad: Quad
    """Where it came to rest."""
    place: Picture
    """Its mask in the thumbnail."""
    since: float
    """When it came to rest."""
    last: Candidate
    looks: int = 1
    as_named: Picture | None = None
    """The board's thumbnail when two reads last agreed."""
    as_laid: Picture | None = None
    telltales: Picture = field(default_factory=nowhere)
    """The pixels in which it differed from the bare table when it was laid."""
    bare_since: float | None = None
    is_gone: bool = False
    """It is kept only so that a card which comes back has its old turn."""
    is_contradicted: bool = False
    """Whether the latest read cost it its name."""
    is_bystander: bool = False
    """It lay beside a board that has been swept, as shown hole cards do."""

    @classmethod
    def of(cls, read: Candidate, quad: Quad, place: Picture, seconds: float) -> "Track":
        return cls(replace(read, card=None), quad, place, seconds, last=read)

    def widths_from(self, quad: Quad) -> float:
        distance = np.hypot(*(quad - self.quad).mean(axis=0))
        return float(distance / min(sides_px(self.quad)))

    def is_still(self, seconds: float) -> bool:
        return self.looks >= STILL_LOOKS and seconds - self.since >= STILL_SECONDS

    def note_bare(self, is_bare: bool, seconds: float) -> None:
        self.bare_since = (self.bare_since or seconds) if is_bare or self.is_gone else None
        self.is_gone |= seconds - (self.bare_since or seconds) >= STILL_SECONDS

    def needs_reading(self, thumbnail: Picture) -> bool:
        return self.as_named is None or differ(thumbnail[self.place], self.as_named[self.place])

    def take(self, read: Candidate, thumbnail: Picture) -> None:
        is_agreed = bool(read.card and read.card == self.last.card)
        self.is_contradicted = bool(self.shows.card) and read.contradicts(self.shows)
        self.is_bystander &= not self.is_contradicted
        # Half of a card, under a hand, can pass for another.
        if is_agreed and read.is_as_plain_as(self.shows):
            self.shows = read
        elif self.is_contradicted:
            self.shows = replace(self.shows, card=None, reason="another card may have been laid")
        elif not self.shows.card and read.plainness > self.shows.plainness:
            self.shows = replace(read, card=None)
        self.last, self.as_named = read, thumbnail if is_agreed else None

    def may_be_print(self, bare: Picture) -> bool:
        """`bare` is a mask of the pixels that look like the bare table."""
        is_weak = not self.last.card and self.last.plainness < PLAIN_IF_BARE
        return is_weak and _share(bare, self.place) > PRINTED_SHARE

    def lay(self, thumbnail: Picture, bare: Picture) -> None:
        telltales = self.place & ~bare
        self.telltales = telltales if telltales.sum() >= FEWEST_TELLTALES else self.place
        self.as_laid = thumbnail

    def looks_as_laid(self, thumbnail: Picture, bare: Picture) -> bool:
        if self.as_laid is None:
            return False
        return _share(alike(thumbnail, self.as_laid) & ~bare, self.telltales) > UNCHANGED_SHARE


def places_of(tracks: Sequence[Track]) -> Picture:
    return np.asarray(np.any([nowhere(), *(track.place for track in tracks)], axis=0))


def look_swept(tracks: Sequence[Track], thumbnail: Picture, bare: Picture) -> bool:
    """Whether the bare table shows where these cards lay. Together, since chips may hide one."""
    if any(track.looks_as_laid(thumbnail, bare) for track in tracks):
        return False
    places = places_of(tracks)
    telltales = np.any([track.telltales for track in tracks], axis=0)
    return min(_share(bare, places), _share(bare, telltales)) > SWEPT_SHARE


def _share(mask: Picture, of: Picture) -> float:
    return float(mask[of].sum() / max(of.sum(), 1))
