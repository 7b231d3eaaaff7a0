"""The decks of KDE's card games: layouts, letters and courts that training never saw."""

import io
import subprocess
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from models.generator.faces import HEIGHT, WIDTH
from models.generator.materials import load_materials
from models.generator.scenes import draw_scene
from models.generator.subjects import true_card
from tests.benchmarks.figures import Figure
from zotak_pi.game.cards import DECK
from zotak_pi.vision.recogniser import Recogniser

DECKS = (
    "standard",
    "nicu-white",
    "oxygen-white",
    "tigullio-international",
    "gm-paris",
    "dondorf",
    "jolly-royal",
)
RANKS = {"A": "1", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
SUITS = {"c": "club", "d": "diamond", "h": "heart", "s": "spade"}
SCENES_A_CARD = 5


def face_from(deck, card):
    (drawing,) = Path("/usr/share/carddecks", f"svg-{deck}").glob("*.svg*")
    element = f"{RANKS.get(card.rank, card.rank)}_{SUITS[card.suit]}"
    command = [
        "rsvg-convert",
        "-b",
        "white",
        "-i",
        element,
        "-w",
        str(WIDTH),
        "-h",
        str(HEIGHT),
        drawing,
    ]
    return np.array(Image.open(io.BytesIO(subprocess.check_output(command))).convert("RGB"))[
        ..., ::-1
    ].copy()


def measure():
    rng, materials, recogniser, wrong = (
        Random("decks"),
        load_materials(held_out=True),
        Recogniser(),
        0,
    )
    for deck in DECKS:
        right = 0
        for card in DECK:
            face = face_from(deck, card)
            for _ in range(SCENES_A_CARD):
                read = recogniser.read(
                    draw_scene(rng, materials, [true_card(card)], face).picture
                ).card
                right, wrong = right + (read == card), wrong + (read not in (card, None))
        yield Figure(f"{deck}: read, of {len(DECK) * SCENES_A_CARD}", right)
    yield Figure("wrong", wrong, 0)
