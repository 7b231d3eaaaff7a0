"""Finds which of many learnt faces a card shows."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from math import inf, log
from typing import Generic, TypeVar

import cv2
import numpy as np

from zotak_pi.vision.templates.alignment import Overlay, bend, bowed_overlays, moved, overlay
from zotak_pi.vision.templates.likeness import Marks, Misfit, energy, misfit, soften
from zotak_pi.vision.templates.template import Face

FOCUSES_PX = (0, 0.7, 1.1, 1.6, 2.2)
CLOSE_FIT, LOOSE_FIT = 0.05, 0.25
"""Glare may spoil the face or its indices, but another design fits neither closely."""
FAIR_FIT = 0.11
"""Laid over a card by one smooth curve, another design does not fit both face and index so well."""
RIVALS = 4
RIVAL_WITHIN, TURNED_WITHIN = 0.25, 0.1
"""A face is looked at closely if its thumbnail correlates within this of the best one's."""

Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True, repr=False)
class Match(Generic[Name]):
    name: Name
    misfit: float
    """The share of the print that the learnt face does not explain."""
    index_misfit: float
    """The same for the better of the two indices. Designs differ most there."""
    lead: float
    """The log of how much better it fits than its closest rival, where the two differ."""
    is_bowed: bool = False
    """Whether the face was laid by one smooth curve, and compared with no rival."""

    @property
    def is_fair(self) -> bool:
        return self.is_bowed and max(self.misfit, self.index_misfit) < FAIR_FIT

    @property
    def is_close(self) -> bool:
        """Whether it can be that very face, in other light or focus."""
        better, worse = sorted((self.misfit, self.index_misfit))
        return better < CLOSE_FIT and worse < LOOSE_FIT


class TemplateSet(Generic[Name]):
    """Faces by name. A name may have several, as a card does in two designs."""

    def __init__(self, faces: Iterable[tuple[Name, Face]] = ()) -> None:
        self._names: list[Name] = []
        self._faces: list[Face] = []
        """Each is followed by itself upside down."""
        self._thumbnails = np.empty(0, np.float32)
        for name, face in faces:
            self.add(name, face)

    def __bool__(self) -> bool:
        return bool(self._names)

    def add(self, name: Name, face: Face) -> None:
        self._names += [name] * 2
        self._faces += face.both_ways_up()

    def match(
        self,
        seen: Face,
        suspects: Collection[Name] = (),
        *,
        rivals: int = RIVALS,
        besides: Name | None = None,
    ) -> Match[Name]:
        """The best face. The `suspects` are looked at closely, however their thumbnails compare."""
        return self._best_of(self._worth_a_look(seen, suspects, rivals, besides), seen)

    def confirm(self, seen: Face, name: Name) -> Match[Name]:
        """For a card that is already named. If no face fits, its own is tried as if bowed."""
        chosen = self._worth_a_look(seen, [name], rivals=0, besides=None)
        # Nearly always the likeliest face is its own and fits, so that no other need be laid.
        if self._names[chosen[0]] == name:
            match = self._best_of(chosen[:1], seen, good_enough=CLOSE_FIT)
            if match.is_close:
                return match
        match = self._best_of(chosen, seen)
        if match.is_close or name not in self._names:
            return match
        faces = (face for each, face in zip(self._names, self._faces, strict=True) if each == name)
        fits = [
            (_unexplained(moved(face.marks, by), seen.marks, FOCUSES_PX), face, by)
            for face in faces
            for by in bowed_overlays(face.marks, seen.marks)
        ]
        share, face, by = min(fits, key=lambda fit: fit[0])
        if match.name != name and match.misfit < share:
            return match
        return Match(name, share, _better_index(face, by, seen), lead=0, is_bowed=True)

    def _best_of(self, chosen: list[int], seen: Face, good_enough: float = 0) -> Match[Name]:
        overlays = [overlay(self._faces[at].marks, seen.marks) for at in chosen]
        laid = [moved(self._faces[at].marks, by) for at, by in zip(chosen, overlays, strict=True)]
        focus = _best_focus(laid[0], seen.marks, FOCUSES_PX)
        misfits = [misfit(soften(each, focus), seen.marks) for each in laid]
        best = int(np.argmin([each.sum() for each in misfits]))
        name = self._names[chosen[best]]
        leads = [
            _lead(misfits[best], theirs)
            for at, theirs in zip(chosen, misfits, strict=True)
            if self._names[at] != name
        ]
        return Match(
            name,
            misfit=_share(misfits[best], seen.marks),
            index_misfit=_better_index(
                self._faces[chosen[best]], overlays[best], seen, good_enough
            ),
            lead=min(leads, default=inf),
        )

    def _worth_a_look(
        self, seen: Face, suspects: Collection[Name], rivals: int, besides: Name | None
    ) -> list[int]:
        """The likeliest face first, and then its rivals and the suspects."""
        if len(self._thumbnails) != len(self._faces):
            self._thumbnails = np.stack([face.thumbnail for face in self._faces])
        scores = (self._thumbnails @ seen.thumbnail).tolist()
        ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        first, *others = (at for at in ranked if besides is None or self._names[at] != besides)
        chosen = {self._names[first]: first}
        for at in others:
            is_near = len(chosen) == 1 or scores[at] > scores[first] - RIVAL_WITHIN
            if (is_near and len(chosen) <= rivals) or self._names[at] in suspects:
                chosen.setdefault(self._names[at], at)
            elif all(each in chosen for each in suspects):
                break
        # Some cards differ by a single pip from themselves upside down.
        turned = [
            at ^ 1
            for name, at in chosen.items()
            if (at == first or name in suspects) and scores[at ^ 1] > scores[at] - TURNED_WITHIN
        ]
        return [*chosen.values(), *turned]


def _best_focus(learnt: Marks, seen: Marks, focuses_px: Iterable[float]) -> float:
    def correlation(blur_px: float) -> float:
        softened = soften(learnt, blur_px)
        return float(np.vdot(softened, seen) / (np.linalg.norm(softened) + 1e-9))

    return max(focuses_px, key=correlation)


def _unexplained(learnt: Marks, seen: Marks, focuses_px: Iterable[float]) -> float:
    focus = _best_focus(learnt, seen, focuses_px)
    return _share(misfit(soften(learnt, focus), seen), seen)


def _better_index(learnt: Face, by: Overlay, seen: Face, good_enough: float = 0) -> float:
    """The second is not looked at if the first is good enough."""
    focuses_px = [2 * each for each in FOCUSES_PX]
    better = inf
    for ours, its in zip(learnt.indices(by), seen.indices(), strict=True):
        better = min(better, _unexplained(moved(ours, bend(ours, its)), its, focuses_px))
        if better < good_enough:
            break
    return better


def _share(unexplained: Misfit, seen: Marks) -> float:
    # A blank corner explains nothing, and so must not count as a perfect fit.
    floor = 1e-5 * unexplained.size
    return float((unexplained.sum() + floor) / (energy(seen).sum() + floor))


def _lead(ours: Misfit, theirs: Misfit) -> float:
    """Rivals share most of their print, so only the patches where one fits worse are counted."""
    noise = cv2.blur(ours, (5, 5))
    gap = cv2.blur(theirs, (5, 5)) - noise
    for_us, against_us = (np.square(np.maximum(each, 0)).sum() for each in (gap, -gap))
    return log((for_us + 1e-18) / (against_us + 0.01 * np.square(noise).sum() + 1e-18)) / 2
