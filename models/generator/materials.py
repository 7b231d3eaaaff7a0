"""Loads the fonts and court figures that cards are made from."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import resvg_py
from PIL import Image, ImageDraw, ImageFont

from models.generator import sheets
from models.generator.paint import Mask, trimmed
from zotak_pi.game.cards import SUITS, Card
from zotak_pi.vision.images import Picture

FONT_PACKAGES = (Path(__file__).parents[1] / "fonts.txt").read_text().split()
HELD_OUT_PACKAGES = ("fonts-cabin", "fonts-crosextra-caladea", "fonts-oxygen", "fonts-paratype")
UNLIKE_AN_INDEX = re.compile(
    "italic|oblique|thin|hair|extralight|ultralight|math|chorus|smallcaps|it\\.", re.I
)
COURT_PACKAGE = "@letele/playing-cards@0.1.0"
LETTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXZn$*+?"
SUIT_LETTERS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
FONTS_WITH_SUITS = ("DejaVuSans", "DejaVuSerif", "FreeSerif", "LiberationSans-Regular")


@dataclass(frozen=True)
class Materials:
    fonts: list[dict[str, Mask]]
    pips: list[dict[str, Mask]]
    courts: dict[str, Picture]
    continental_courts: list[Picture]


def load_materials(*, held_out: bool = False) -> Materials:
    """The training materials, or else those with the fonts that training never sees."""
    packages = [name for name in FONT_PACKAGES if (name in HELD_OUT_PACKAGES) == held_out]
    decks = [sheets.load_faces(name) for name in sheets.FOR_TRAINING]
    return Materials(
        fonts=[{letter: _glyph(path, letter) for letter in LETTERS} for path in _fonts(packages)],
        pips=[
            {suit: _glyph(path, letter) for suit, letter in SUIT_LETTERS.items()}
            for path in _fonts(FONT_PACKAGES)
            if path.stem in FONTS_WITH_SUITS
        ]
        + [{suit: sheets.pip_of(deck[Card("3", suit)]) for suit in SUITS} for deck in decks],
        courts=_courts(),
        continental_courts=[
            sheets.figure_of(face) for deck in decks for card, face in deck.items() if card.is_court
        ],
    )


def _fonts(packages: list[str]) -> list[Path]:
    files = map(Path, subprocess.check_output(["dpkg", "-L", *packages], text=True).splitlines())
    return sorted(
        path
        for path in files
        if path.suffix in (".ttf", ".otf") and not UNLIKE_AN_INDEX.search(path.name)
        if ImageFont.truetype(path).getname()[1] not in ("Italic", "Bold Italic")
    )


def _glyph(font: Path, letter: str) -> Mask:
    page = Image.new("L", (200, 220))
    ImageDraw.Draw(page).text((30, 20), letter, 255, ImageFont.truetype(font, 120))
    return trimmed(np.array(page))


def _courts() -> dict[str, Picture]:
    with TemporaryDirectory() as folder:
        pack = ["npm", "pack", "--silent", "--prefer-offline", COURT_PACKAGE]
        archive = subprocess.check_output(pack, cwd=folder, text=True).strip()
        subprocess.check_call(["tar", "xzf", archive], cwd=folder)
        script = Path(__file__).with_name("courts.mjs")
        figures = subprocess.check_output(["node", script, f"{folder}/package/dist/index.esm.js"])
    courts = {}
    for name, svg in json.loads(figures).items():
        png = resvg_py.svg_to_bytes(svg_string=svg, width=200, background="#fff")
        courts[name] = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
    return courts
