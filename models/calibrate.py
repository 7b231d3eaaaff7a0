"""Fit the trust in each witness to the shipped networks: `python -m models.calibrate`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from models.generator import sheets
from models.generator.materials import load_materials
from models.generator.scenes import Scene, draw_scene
from models.generator.subjects import true_card
from models.trials import hard_scenes
from zotak_pi.vision import images
from zotak_pi.vision.classify import (
    COLUMNS,
    ROWS,
    Classifiers,
    Penalties,
    Trust,
    chances_of,
    pooled,
)
from zotak_pi.vision.detect import Framer, OutlineFinder
from zotak_pi.vision.networks import NOTHING, WEIGHTS

GENERATED_SCENES = 5000
SCENES_A_CARD = 10
# Generated cards share fewer mistakes between their marks than real ones, hence the low ceilings.
BOUNDS = [(0.2, 1.5)] * 6 + [(0, 0.5)] * 2


def main() -> None:
    cv2.setNumThreads(1)
    trust = fit(list(hearings(scenes())))
    Path(str(WEIGHTS), "trust.json").write_text(json.dumps(asdict(trust), indent=2) + "\n")
    print(trust)


def scenes() -> Iterator[Scene]:
    """Fonts and decks that the networks never trained on."""
    rng, materials = Random("calibration"), load_materials(held_out=True)
    for _, scene in hard_scenes(rng, materials, GENERATED_SCENES):
        yield scene
    for name in sheets.FOR_CALIBRATION:
        for card, face in list(sheets.load_faces(name).items()) * SCENES_A_CARD:
            yield draw_scene(rng, materials, [true_card(card)], [face])


def hearings(scenes: Iterable[Scene]) -> Iterator[tuple[Penalties, int, int]]:
    """The opinions of each card that lies alone and is found, with its true row and column."""
    finder, classifiers = OutlineFinder(Framer(WEIGHTS), WEIGHTS), Classifiers()
    for scene in scenes:
        if len(scene.subjects) != 1 or scene.subjects[0].suit == NOTHING:
            continue
        photo, subject = images.Photo(scene.picture), scene.subjects[0]
        outlines = finder.find(photo, [photo.square])
        if len(outlines) == 1:
            quad = outlines[0].quad
            predictions = classifiers.predict(photo, quad)
            yield Penalties.of(predictions), ROWS.index(subject.rank), COLUMNS.index(subject.suit)


def fit(heard: list[tuple[Penalties, int, int]]) -> Trust:
    """The trust under which the true cards are likeliest."""
    each, rows, columns = zip(*heard, strict=True)
    stacked: dict[str, Any] = {
        name: np.stack([vars(opinions)[name] for opinions in each], axis=-3)
        for name in vars(each[0])
    }

    def surprise(values: NDArray[Any]) -> float:
        chances = chances_of(pooled(Penalties(**stacked), Trust(*values)))
        return float(-np.log(chances[np.arange(len(each)), rows, columns] + 1e-12).mean())

    best = minimize(surprise, np.mean(BOUNDS, axis=1), bounds=BOUNDS)
    return Trust(*best.x.round(2).tolist())


if __name__ == "__main__":
    main()
