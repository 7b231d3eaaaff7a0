"""Judges a camera's set-up from a card that lies in its box."""

from dataclasses import dataclass

import cv2
import numpy as np

from zotak_pi.vision import views
from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Cutout, Photo, Picture, Quad

FACE = Cutout(0.03, 0.03, 0.97, 0.97, 160, 224)
INDEX = np.s_[2:56, 2:24]
ENOUGH_PX = 180
SHARP = 0.33
"""The share of the step from paper to ink that an edge must make within one pixel of `FACE`."""
DIM, GLARING = 90, 250
MOST_GLARE = 0.03
MARGIN = 0.22
"""Room for a card that is laid off centre, as a share of each of its sides."""


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    advice: str


def judge_setup(picture: Picture, quad: Quad, enough_px: int = ENOUGH_PX) -> list[Check]:
    face = cv2.cvtColor(Photo(picture).cut(FACE, quad), cv2.COLOR_BGR2GRAY).astype(np.float32)
    ink, paper = np.percentile(face, [0.5, 70])
    slopes = np.hypot(*np.gradient(face))
    sharpness = np.percentile(slopes, 99.5) / max(paper - ink, 1)
    # Glare is a patch far brighter than the paper, or paper too bright to show any.
    glare = np.mean(face > min(paper * 1.25, GLARING))
    height_px = views.sides_px(quad)[1]
    verdicts = {
        "size": (
            height_px >= enough_px,
            f"The card is {height_px:.0f} pixels long; it should be {enough_px}.",
        ),
        "focus": (sharpness >= SHARP, "The print is soft: focus the lens and clean the window."),
        "light": (
            DIM <= paper <= GLARING,
            "Add light." if paper < DIM else "The card is washed out: dim the light.",
        ),
        "glare": (
            glare <= MOST_GLARE and not _is_an_index_washed_out(face),
            "Light is reflecting into the lens: move or diffuse it.",
        ),
    }
    return [
        Check(name, bool(good), "Good." if good else advice)
        for name, (good, advice) in verdicts.items()
    ]


def _is_an_index_washed_out(face: Picture) -> bool:
    """Glare too small to spoil the face can still spoil an index, which shows beside its twin."""
    corners = (np.percentile(each[INDEX], [3, 70]) for each in (face, face[::-1, ::-1]))
    (ink, paper), (paler_ink, paler_paper) = sorted(corners, key=lambda levels: levels[0])
    return bool(paler_paper - paler_ink < 0.55 * (paper - ink) and paler_paper > 0.95 * paper)


def region_around(picture: Picture, quad: Quad, *, mirror: bool) -> Region:
    """The region of the box in which this card lies. A mirrored quad is in the flipped picture."""
    height, width = picture.shape[:2]
    room = views.grown(quad, MARGIN) / (width, height)
    if mirror:
        room[:, 0] = 1 - room[:, 0]
    (left, top), (right, bottom) = (
        np.clip([room.min(axis=0), room.max(axis=0)], 0, 1).round(3).tolist()
    )
    card_size = round(views.sides_px(quad)[1] / height, 3)
    return Region(left=left, top=top, right=right, bottom=bottom, card_size=card_size)
