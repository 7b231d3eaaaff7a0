"""Judges whether a second card lies partly under or over one that is outlined."""

from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from zotak_pi.vision import views
from zotak_pi.vision.framer import Outline
from zotak_pi.vision.likeness import outlines_of, soften
from zotak_pi.vision.network import Network, log_odds, probability
from zotak_pi.vision.outlines import OutlineFinder
from zotak_pi.vision.views import Cutout, Photo, Quad

NO_STRIP, NO_FLAG = -3, -1.5
"""Below both these log odds, the overlap network's and the finder's, a card plainly lies alone."""
MARGINS = (0.03, -0.03)
"""Otherwise the network looks again, wider and tighter by these shares of the card's sides."""
POOL = (0.6, 0.25, 0.45, -0.5)
"""Weighs the network's log odds, the finder's first, the finder's further ones, and a bias."""
SURE_STRIP = 3
"""The finder seldom sees a narrow strip, so it cannot outvote log odds above these."""
CLEAR = (8 / 63, 8 / 88)
"""Part of a card that shows 8 mm beyond the outline is another card's."""
LEEWAY = 0.7
"""It may be a neighbour that lies apart, so the finder must also nearly believe in an overlap."""

PRINT = Cutout(0.02, 0.02, 0.98, 0.98, 70, 100)
REACH_PX, CENTRED_PX, OFF_CENTRE_PX = 15, 4, 7.5
"""How far the print may be slid to fit itself upside down. A pixel is 0.85 mm."""
OFF_CENTRE_ODDS = 1


class OverlapJudge:
    def __init__(self, finder: OutlineFinder, weights: Path) -> None:
        self._finder, self._network = finder, Network("overlap", weights, outputs=1)

    def chance(self, photo: Photo, outline: Outline) -> float:
        """Any one sign will do: a narrow strip, a card that sticks out, or print out of place."""
        quad, flag = outline.quad, log_odds(outline.guess.flag)
        strip = self._strip(photo, quad)
        if strip < NO_STRIP and flag < NO_FLAG:
            return probability(np.dot(POOL, (strip, flag, flag, 1)))
        strip = fmean([strip, *(self._strip(photo, views.grown(quad, each)) for each in MARGINS)])
        sightings = self._finder.look_around(photo, quad)
        guesses = [guess for each in sightings for guess in each.guesses[:1]] or [outline.guess]
        flags = fmean(log_odds(guess.flag) for guess in guesses)
        beyond = fmean(each.part_odds_outside(views.grown(quad, CLEAR)) for each in sightings)
        signs = (
            np.dot(POOL, (strip, flag, flags, 1)),
            strip - SURE_STRIP,
            min(beyond, flags + LEEWAY),
            OFF_CENTRE_ODDS if is_off_centre(photo, quad) else -np.inf,
        )
        return probability(max(signs))

    def _strip(self, photo: Photo, quad: Quad) -> float:
        return float(self._network(views.whiten(photo.cut(views.NEIGHBOURHOOD, quad)))[0])


def is_off_centre(photo: Photo, quad: Quad) -> bool:
    """Where no edge shows, two cards are outlined as one, whose print is then off its middle."""
    marks = soften(outlines_of(photo.cut(PRINT, quad)), 0.8)[..., 0]
    upside_down = marks[::-1, ::-1][REACH_PX:-REACH_PX, REACH_PX:-REACH_PX]
    fits = cv2.matchTemplate(marks, upside_down, cv2.TM_CCOEFF_NORMED)
    slides = np.hypot(*np.indices(fits.shape) - REACH_PX)
    slid, unslid = fits[slides > OFF_CENTRE_PX].max(), fits[slides <= CENTRED_PX].max()
    return bool(slid >= fits.max() and slid > max(0.6, unslid + 0.3))
