"""A million reads of learnt decks, under generated changes of light, angle and blur.

To take hours and not a day, each read starts from the card's outline, with a random error.
"""

import os
from collections import Counter
from itertools import cycle, islice

import cv2
import numpy as np

from tests.benchmarks.figures import Figure
from tests.benchmarks.learnt import WHOLE_DECKS, shoot, taught
from tests.variations import relit
from zotak_pi.vision import geometry, images
from zotak_pi.vision.recogniser import Recogniser

COUNT, SEED = int(os.environ.get("READS", 1_000_000)), int(os.environ.get("SEED", 1))
DECKS = (*WHOLE_DECKS, "barcode/1")
AROUND = geometry.Crop(-0.1, -0.08, 1.1, 1.08, 156, 210)
SIZE_PX = (AROUND.width_px, AROUND.height_px)
OUTLINE = np.float32((geometry.UNIT_SQUARE - (AROUND.left, AROUND.top)) / (1.2, 1.16) * SIZE_PX)


def cards(general):
    for deck in DECKS:
        for picture, card in shoot(deck):
            if found := general.read(picture).classification:
                yield taught(deck), found.photo.cut(AROUND, found.quad), card


def seen_anew(picture, rng):
    """The picture at another slant, either way up, and an outline that is a little off."""
    harshness = rng.uniform(1, 2)
    quad = np.float32(OUTLINE + rng.normal(0, 4 * harshness, (4, 2)))
    slant = cv2.getPerspectiveTransform(OUTLINE, np.roll(quad, 2 * rng.integers(2), axis=0))
    slanted = cv2.warpPerspective(picture, slant, SIZE_PX, borderMode=cv2.BORDER_REPLICATE)
    outline = np.float32(quad + rng.normal(0, harshness, (4, 2)))
    return images.Photo(relit(slanted, rng, harshness, sharpness=1.5)), outline


def measure():
    general, rng, counts = Recogniser(), np.random.default_rng(SEED), Counter()
    cv2.setRNGSeed(SEED)
    for learnt, picture, card in islice(cycle(list(cards(general))), COUNT):
        photo, outline = seen_anew(picture, rng)
        reading = learnt.read_card(photo, outline)
        before = reading.classification and reading.classification.by_networks.card
        if before == card:
            counts["lost"] += reading.card != card
        else:
            counts["asked"] += 1
            counts["misread"] += bool(before)
            counts["right" if reading.card == card else "wrong" if reading.card else "unread"] += 1
    yield Figure(f"not named rightly by the networks, of {COUNT}", counts["asked"])
    yield Figure("of those, named wrongly by the networks", counts["misread"])
    yield Figure("read rightly by a template instead", counts["right"])
    yield Figure("named rightly by the networks, and vetoed", counts["lost"], 0)
    yield Figure("wrong", counts["wrong"], 0)
