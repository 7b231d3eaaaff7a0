"""The decks of KDE's card games: layouts, letters and courts that training never saw."""

import io
import subprocess
from collections import Counter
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
OFFSETS_MM = (10, 20)
PAIRS_A_DECK = 40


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
    rng, materials, recogniser = Random("decks"), load_materials(held_out=True), Recogniser()
    wrong, pairs = 0, Counter()
    for deck in DECKS:
        right, faces = 0, {card: face_from(deck, card) for card in DECK}
        for card in DECK * SCENES_A_CARD:
            scene = draw_scene(rng, materials, [true_card(card)], [faces[card]])
            read = recogniser.read(scene.picture).card
            right, wrong = right + (read == card), wrong + (read not in (card, None))
        yield Figure(f"{deck}: read, of {len(DECK) * SCENES_A_CARD}", right)
        for offset_mm in OFFSETS_MM * PAIRS_A_DECK:
            cards = rng.sample(DECK, 2)
            subjects, printed = list(map(true_card, cards)), [faces[card] for card in cards]
            scene = draw_scene(rng, materials, subjects, printed, offset_mm=offset_mm)
            pairs[offset_mm, recogniser.read(scene.picture).sight] += 1
    yield Figure("wrong", wrong, 0)
    for offset_mm in OFFSETS_MM:
        for sight in ("several", "card"):
            name = f"pairs {offset_mm} mm apart: read as {sight}, of {len(DECKS) * PAIRS_A_DECK}"
            yield Figure(name, pairs[offset_mm, sight], 0 if sight == "card" else None)
