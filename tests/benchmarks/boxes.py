"""Real decks, laid at exact places in the documented well and under an overhead camera."""

from collections import Counter
from random import Random

import numpy as np

from tests.benchmarks.figures import Figure
from tests.composites import OVERHEAD, WELL, Laid, back, calibrated_with, real_faces
from tests.support import SHARED
from zotak_pi.vision.box.seated import read_frame
from zotak_pi.vision.box.silhouette import Shape
from zotak_pi.vision.recogniser import Recogniser

LIGHT_DECKS = ("cream", "continental", "polish", "purple", "side-by-side", "window")
EACH = 52


def scenes(rng, camera, faces):
    """Each kind of scene, as its name, the frame, and the name of the card that is on top."""
    names, near, turn = list(faces), *((1.3, 1) if camera.is_in_a_well else (2, 3))

    def laid(*place):
        return Laid(faces[rng.choice(names)], *place)

    for at in range(EACH):
        name, share = names[at % len(names)], rng.choice([0, 0.5, 1])
        place = (rng.uniform(-near, near), rng.uniform(-near, near), rng.uniform(-turn, turn))
        yield "seated", camera.sees(Laid(faces[name], *place), light=rng.uniform(0.75, 1.3)), name
        apart = 3 * np.array([np.cos(way := rng.uniform(0, 2 * np.pi)), np.sin(way)])
        yield "3 mm", camera.sees(laid(*-apart * share), laid(*apart * (1 - share))), None
        yield "4 degrees", camera.sees(laid(0, 0, 4 - 4 * share), laid(0, 0, -4 * share)), None
        place = (rng.uniform(-60, 60), rng.uniform(-45, 45), rng.uniform(-90, 90) * share)
        yield "anywhere", camera.sees(Laid(faces[name], *place)), name
        shift_px = (rng.randint(-2, 2), rng.randint(-2, 2))
        yield "empty", camera.sees(light=rng.uniform(0.7, 1.5), shift_px=shift_px, seed=at), None


def faults(recogniser, camera, faces):
    framing, found = calibrated_with(camera, list(faces.values())[7]), Counter()
    for kind, frame, name in scenes(Random("boxes"), camera, faces):
        reading, _ = read_frame(recogniser, framing, frame)
        card = reading.card and str(reading.card)
        if kind == "seated":
            found["seated cards not measured as seated"] += not reading.classification
            found["seated cards not named"] += not card
        elif kind == "anywhere":
            # A running table reports a box as empty if what shows in it has no card's edges.
            is_one = framing.seat.measure(frame).shape in (Shape.SEATED, Shape.ASKEW)
            found["single cards taken for several or none"] += not is_one
        elif kind == "empty":
            found["empty boxes not empty"] += reading.sight != "empty"
        else:
            found[f"pairs {kind} apart that name a card"] += bool(card)
        found["single cards misnamed"] += bool(card and name and card != name)
    return found


def named_on_backs(recogniser, counts):
    """How many of a deck's faces are named on backs with no border, under an overhead camera."""
    faces, rng = list(real_faces(SHARED / "decks/cream/1").values()), Random("backs")
    framing, named = calibrated_with(OVERHEAD, faces[7]), 0
    for face in faces:
        under = [
            Laid(back(border_mm=0), rng.gauss(0, 20), rng.gauss(0, 20), rng.uniform(0, 180))
            for _ in range(rng.choice(counts))
        ]
        named += bool(read_frame(recogniser, framing, OVERHEAD.sees(*under, Laid(face)))[0].card)
    return named


def measure():
    recogniser = Recogniser()
    for words, counts in (("one back", [1]), ("2 to 16 backs", range(2, 17))):
        named = named_on_backs(recogniser, counts)
        yield Figure(f"overhead: of {EACH}, faces on {words} with no border, named", named, 0)
    for stock, decks in (("light", LIGHT_DECKS), ("black", ("black",))):
        for where, camera in (("well", WELL), ("overhead", OVERHEAD)):
            found = Counter()
            for deck in decks:
                found.update(faults(recogniser, camera, real_faces(SHARED / "decks" / deck / "1")))
            for name, count in found.items():
                yield Figure(f"{stock} stock, {where}: of {EACH * len(decks)}, {name}", count, 0)
