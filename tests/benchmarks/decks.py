"""The decks of KDE's card games: layouts, letters and courts that training never saw."""

import io
import subprocess
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from models.generator.decks import HEIGHT, WIDTH
from models.generator.materials import load_materials
from models.generator.scenes import draw_scene
from models.generator.subjects import true_card
from tests.benchmarks.figures import Figure
from zotak_pi.game.cards import DECK
from zotak_pi.vision.recogniser import Recogniser

DECKS = ("standard", "nicu-white", "tigullio-international", "gm-paris", "dondorf")
RANKS = {"A": "1", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
SUITS = {"c": "club", "d": "diamond", "h": "heart", "s": "spade"}
SCENES_A_CARD = 5


def face_from(deck, card):
    (drawing,) = Path("/usr/share/carddecks", f"svg-{deck}").glob("*.svg*")
    element = f"{RANKS.get(card.rank, card.rank)}_{SUITS[card.suit]}"

    def render(zoom):
        png = subprocess.check_output(["rsvg-convert", "-i", element, "-z", str(zoom), drawing])
        image = Image.open(io.BytesIO(png)).convert("RGBA")
        # An element's bounds can be far larger than what it paints.
        return image.crop(image.getchannel("A").point(lambda alpha: alpha > 200).getbbox())

    image = render(HEIGHT / render(1).height).resize((WIDTH, HEIGHT))
    face = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return np.array(face)[..., 2::-1].copy()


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
