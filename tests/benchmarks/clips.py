"""Generated clips: another card passes over the box, and then a card slides in and lies still."""

from random import Random

import cv2
import numpy as np

from models.generator import textures
from models.generator.camera import photograph
from models.generator.decks import Deck
from models.generator.faces import draw_face
from models.generator.laying import lay_card
from models.generator.materials import load_materials
from models.generator.obstacles import draw_fingers
from models.generator.paint import noise
from models.generator.scenes import card_outline
from models.generator.subjects import true_card
from tests.benchmarks.figures import Figure
from zotak_pi.game.cards import DECK
from zotak_pi.vision.box.watcher import BoxWatcher
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.recogniser import Recogniser

COUNT, SIDE_PX, RATE = 2000, 320, 30
PASSING, SLIDING, STILL = 6, 4, 8


def clip(rng, materials, card, passer):
    deck, card_px, light = Deck.any(rng), rng.uniform(150, 230), rng.random()
    faces = [draw_face(rng, materials, deck, true_card(each)) for each in (passer, card)]
    background = rng.choice([textures.room, textures.background])(rng, SIDE_PX, SIDE_PX)
    rest, way = card_outline(rng, card_px) + SIDE_PX / 2, noise(rng, 2, 1)[0, :, 0]
    way *= rng.uniform(2, 25) / np.hypot(*way)
    moves = [(faces[0], at - PASSING / 2) for at in range(PASSING)]
    moves += [(faces[1], at**1.5) for at in range(SLIDING, 0, -1)] + [(faces[1], 0)] * STILL
    for face, to_go in moves:
        picture, quad = background.copy(), (rest + way * to_go).astype(np.float32)
        lay_card(Random(light), picture, face, quad)
        if to_go:
            draw_fingers(Random(light), picture, quad, count=1)
        picture = cv2.imdecode(
            np.frombuffer(photograph(Random(light), picture, card_px), np.uint8), 1
        )
        yield cv2.add(
            picture,
            cv2.randn(np.empty(picture.shape, np.int16), (0,) * 3, (2,) * 3),
            dtype=cv2.CV_8U,
        )


def measure():
    rng, materials, recogniser = Random("clips"), load_materials(held_out=True), Recogniser()
    delays, wrong, holds = [], 0, 0
    for _ in range(COUNT):
        (card, passer), watcher = rng.sample(DECK, 2), BoxWatcher(recogniser, Framing())
        for at, frame in enumerate(clip(rng, materials, card, passer)):
            if reading := watcher.watch(frame, at / RATE):
                holds += reading.sight == "several"
                if reading.card:
                    wrong += reading.card != card
                    delays.append((at - PASSING - SLIDING) / RATE * 1000)
    yield Figure(f"locked within {STILL} still frames, of {COUNT}", len(delays))
    yield Figure("of those, locked within 200 ms", sum(delay < 200 for delay in delays))
    yield Figure("taken for several cards", holds, 0)
    yield Figure("wrong", wrong, 0)
