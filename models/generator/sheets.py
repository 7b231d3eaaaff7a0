"""Loads the openly licensed decks of GNOME's Aisleriot, which Debian ships as one drawing each."""

import subprocess
from pathlib import Path

import cv2
import numpy as np

from models.generator.decks import HEIGHT, WIDTH
from models.generator.paint import Mask, resized, trimmed
from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.images import Picture

FOLDER = Path("/usr/share/aisleriot/cards")
FOR_TRAINING = (
    "atlasnye",
    "berlin",
    "lattmann",
    "orell",
    "rheinland",
    "slavic_costumes",
    "tarocco",
)
HELD_OUT = ("anglo", "anglo_modern", "anglo_poker", "bellot", "neoclassical", "plastic")
COLUMNS, ROWS = "A23456789TJQK", "cdhs"


def load_faces(name: str) -> dict[Card, Picture]:
    size = ["-w", str(WIDTH * len(COLUMNS)), "-h", str(HEIGHT * (len(ROWS) + 1))]
    png = subprocess.check_output(["rsvg-convert", *size, "-b", "white", FOLDER / f"{name}.svgz"])
    sheet = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
    faces = {}
    for card in DECK:
        top, left = ROWS.index(card.suit) * HEIGHT, COLUMNS.index(card.rank) * WIDTH
        # The drawn border is left out, since a real card has none.
        inside = sheet[top + 4 : top + HEIGHT - 4, left + 4 : left + WIDTH - 4]
        faces[card] = resized(inside, WIDTH, HEIGHT)
    return faces


def figure_of(court: Picture) -> Picture:
    """A court's figure on white, without its index and its pip."""
    paper = np.percentile(court, 90, axis=(0, 1))
    figure = (court * (255 / paper)).clip(0, 255).astype(np.uint8)
    for end in (figure, figure[::-1, ::-1]):
        end[: round(HEIGHT * 0.21), : round(WIDTH * 0.38)] = 255
        end[: round(HEIGHT * 0.27), : round(WIDTH * 0.16)] = 255
    return resized(figure[18:-18, 18:-18], 200, 316)


def pip_of(three: Picture) -> Mask:
    """The middle pip of a three."""
    middle = three[HEIGHT * 3 // 8 : HEIGHT * 5 // 8, WIDTH // 4 : -WIDTH // 4, 1]
    ink = (middle.max() - middle) / np.ptp(middle)
    return trimmed((ink * 400 - 70).clip(0, 255).astype(np.uint8))
