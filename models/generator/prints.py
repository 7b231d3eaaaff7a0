"""Draws the print on a table and the paper that lies on it, which is often as pale as a card."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from models.generator import boxes, ornaments, textures
from models.generator.lettering import arched, lettering
from models.generator.materials import Materials
from models.generator.paint import (
    Colour,
    Mask,
    Point,
    any_colour,
    blank,
    clouds,
    filled,
    pale_colour,
    resized,
    rotated,
    stamp,
    thickened,
)
from models.generator.pips import draw_emblem, draw_pip
from models.generator.scenes import moved
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, project, sides_px
from zotak_pi.vision.images import Picture

# Green, teal, blue, red, purple, black and tan.
FELTS = (
    (55, 115, 25),
    (135, 150, 45),
    (150, 80, 25),
    (40, 30, 135),
    (105, 40, 80),
    (28, 26, 26),
    (105, 155, 185),
)
LAYOUT_INKS = ((70, 200, 235), (45, 45, 205), (25, 25, 25))
"""Yellow, red and black, which layouts use beside white."""


def printed_table(
    rng: Random, materials: Materials, size: tuple[int, int], places: list[Quad], count: int
) -> Picture:
    """A surface with this many pieces of print, each of which lies near one of the places."""
    if rng.random() < 0.6:
        blue, green, red = (each * rng.uniform(0.75, 1.25) for each in rng.choice(FELTS))
        picture = filled(*size, (blue, green, red))
    else:
        picture = textures.background(rng, *size)
    # Pieces lower in this list are printed later, so that a wide one does not hide the rest.
    shares = {
        Printer.pattern: 1.3,
        Printer.glow: 0.6,
        Printer.paper: 2,
        Printer.panel: 1.5,
        Printer.headline: 3.5,
        Printer.betting_spots: 1.2,
        Printer.lines: 2,
        Printer.logo: 1.5,
        Printer.small_print: 2.5,
    }
    pieces = list(shares)
    for piece in sorted(rng.choices(pieces, list(shares.values()), k=count), key=pieces.index):
        piece(Printer(rng, materials, picture, rng.choice(places)))
    return picture


@dataclass
class Printer:
    """Prints one piece beside a card's place, or running under it."""

    rng: Random
    materials: Materials
    picture: Picture
    place: Quad

    @property
    def card_px(self) -> float:
        return sides_px(self.place)[1]

    def pattern(self) -> None:
        """A woven or printed pattern, all over the table or over a part of it."""
        rng, (height, width) = self.rng, self.picture.shape[:2]
        step_px = self.card_px * 2 ** rng.uniform(-5, -1.3)
        mask = ornaments.hatching(rng, width, height, step_px) // rng.choice([1, 1, 2, 4])
        if rng.random() < 0.6:
            patch = (self._spot(), (self._length(0.5, 2), self._length(1.5, 4)), self._degrees())
            corners = cv2.boxPoints(patch).astype(np.int32)
            mask = cv2.min(mask, cv2.fillConvexPoly(blank(width, height), corners, (255,)))
        stamp(self.picture, mask, self._ink(), (width / 2, height / 2))

    def glow(self) -> None:
        """Pale patches with soft edges, such as a printed halo or a sheen."""
        rng, (height, width) = self.rng, self.picture.shape[:2]
        patches = (clouds(rng, 48, 48, rng.randint(3, 9)) * rng.uniform(100, 500)).clip(0, 255)
        mask = cv2.resize(patches.astype(np.uint8), (width, height))
        stamp(self.picture, mask, pale_colour(rng), (width / 2, height / 2))

    def paper(self) -> None:
        """A page, a receipt or a form. It is far longer than a card, so that it is not like one."""
        rng, centre, degrees = self.rng, self._spot(), self._degrees()
        width, height = self._length(0.35, 2), self._length(1.6, 2.6)
        sheet = np.full((height, width), 255, np.uint8)
        self._stamp(sheet, pale_colour(rng), centre, degrees, edge=rng.choice([None, (90, 90, 90)]))
        if rng.random() < 0.4:
            marks = ornaments.hatching(rng, width, height, self._length(0.05, 0.2)) // 3
        else:
            marks = self._paragraph(width, height, self._length(0.035, 0.12))
        self._stamp(marks, rng.choice([(40, 40, 40), any_colour(rng)]), centre, degrees)

    def panel(self) -> None:
        """A long banner or an oval of solid ink, with lettering on it."""
        rng, centre, degrees = self.rng, self._spot(), self._degrees()
        width, height = self._length(1.4, 2.6), self._length(0.15, 0.55)
        shape: Mask = np.full((height, width), 255, np.uint8)
        if rng.random() < 0.4:
            oval = ((width / 2, height / 2), (width, height), 0)
            shape = cv2.ellipse(blank(width, height), oval, (255,), cv2.FILLED, cv2.LINE_AA)
        self._stamp(shape, self._ink(), centre, degrees, edge=rng.choice([None, self._ink()]))
        name = lettering(rng, self.materials, width * 0.75, height * rng.uniform(0.3, 0.6))
        self._stamp(name, any_colour(rng), centre, degrees)

    def headline(self) -> None:
        """Large letters, which may be outlined and filled with a pattern."""
        rng, centre, degrees = self.rng, self._spot(), self._degrees()
        width, height = self._length(1, 2.6), self._length(0.18, 0.7)
        rows = [lettering(rng, self.materials, width, height) for _ in range(rng.randint(1, 2))]
        letters = np.vstack([np.pad(row, height // 10) for row in rows])
        letters = cv2.dilate(letters, np.ones((1 + rng.randint(0, height // 8),) * 2, np.uint8))
        edge = rng.choice([None, (30, 30, 45), any_colour(rng)])
        self._stamp(letters, self._ink(), centre, degrees, edge, rng.choice([0.03, 0.1]))
        if rng.random() < 0.55:
            down, across = letters.shape
            fill = ornaments.hatching(rng, across, down, self._length(0.025, 0.08))
            fill = rng.choice([fill, cv2.bitwise_not(fill)])
            self._stamp(cv2.min(letters, fill), edge or any_colour(rng), centre, degrees)

    def betting_spots(self) -> None:
        """A row of circles or of card-shaped boxes."""
        rng = self.rng
        if rng.random() < 0.5:
            near = moved(self.place, rng.uniform(-1.3, 1.3), rng.uniform(-1.2, 1.2), 0)
            boxes.print_box(rng, self.picture, near)
            return
        side, centre, degrees = self._length(0.45, 0.9), self._spot(), self._degrees()
        ring, stroke = blank(side, side), self._length(0.008, 0.04)
        cv2.circle(ring, (side // 2,) * 2, side // 2 - stroke, (255,), stroke, cv2.LINE_AA)
        name = lettering(rng, self.materials, side * 0.6, side * rng.uniform(0.12, 0.3))
        top, left = (side - len(name)) // 2, (side - name.shape[1]) // 2
        ring[top : top + len(name), left : left + name.shape[1]] = name
        row = np.tile(np.pad(ring, side // 10), (1, rng.randint(1, 3)))
        self._stamp(row, self._ink(), centre, degrees)

    def lines(self) -> None:
        """Straight or curved lines and stripes, side by side."""
        rng, ink, stroke = self.rng, self._ink(), self._length(0.006, self.rng.choice([0.03, 0.14]))
        along, bend = np.linspace(-5, 5, 60), rng.choice([0, rng.uniform(-0.3, 0.3)])
        turn = cv2.getRotationMatrix2D((0, 0), self._degrees(), self.card_px)[:, :2]
        centre, step = self._spot(), stroke / self.card_px + rng.uniform(0.02, 0.35)
        for line in range(rng.choice([1, 2, 2, 6])):
            curve = np.column_stack([along, bend * along**2 + line * step]) @ turn.T + centre
            cv2.polylines(self.picture, [curve.astype(np.int32)], False, ink, stroke, cv2.LINE_AA)

    def logo(self) -> None:
        """An ornament, an emblem or a suit's mark."""
        rng, side = self.rng, max(self._length(0.25, 1.4), 16)
        if rng.random() < 0.55:
            mask = ornaments.any_ornament(rng, self.materials, side, side)
        else:
            mark = rng.choice([draw_emblem(rng), draw_pip(rng, rng.choice("cdhs"))])
            mask = resized(mark, side * 0.6, side * 0.6)
        self._stamp(mask, self._ink(), self._spot(), self._degrees())

    def small_print(self) -> None:
        """A table of payouts, or a slogan along an arc."""
        rng, width, letter_px = self.rng, self._length(0.8, 3), self._length(0.06, 0.22)
        if rng.random() < 0.5:
            text = self._paragraph(width // 2, letter_px * rng.randint(3, 8), letter_px)
        else:
            slogan = lettering(rng, self.materials, width, letter_px)
            text = arched(slogan, rng.choice([-1, 1]) * rng.uniform(0.1, 1.5))
        self._stamp(text, self._ink(), self._spot(), self._degrees())

    def _paragraph(self, width: int, height: int, letter_px: int) -> Mask:
        """Each line is a different stretch of one long line, which is quicker than setting each."""
        rng, page, margin = self.rng, blank(width, height), width // 12
        line = lettering(rng, self.materials, width, letter_px)
        for top in range(letter_px // 2, height - letter_px, round(letter_px * 1.6)):
            length = round((width - 2 * margin) * rng.uniform(0.6, 1))
            stretch = np.roll(line, rng.randrange(width), axis=1)[:, :length]
            page[top : top + letter_px, margin : margin + length] = stretch
        return page

    def _stamp(
        self,
        mask: Mask,
        ink: Colour,
        centre: Point,
        degrees: float,
        edge: Colour | None = None,
        widest_edge: float = 0.03,
    ) -> None:
        mask = rotated(mask, degrees)
        if edge:
            reach = min(self._length(0.005, widest_edge), 12)
            stamp(self.picture, thickened(mask, reach), edge, centre)
        stamp(self.picture, mask, ink, centre)

    def _spot(self) -> Point:
        """A point near the card's edge, where print is likeliest to look like a second card."""
        bearing, reach = self.rng.uniform(0, 2 * np.pi), self.rng.uniform(0.35, 1.1)
        on_card = np.array([[np.cos(bearing), np.sin(bearing)]]) * reach + 0.5
        x, y = project(on_card, UNIT_SQUARE, self.place)[0].tolist()
        return x, y

    def _degrees(self) -> float:
        """Most print runs along the card's edges, as a second card's would."""
        rng, (x, y) = self.rng, (self.place[1] - self.place[0]).tolist()
        square = rng.randrange(4) * 90 + rng.gauss(0, 5) - float(np.degrees(np.arctan2(y, x)))
        return square if rng.random() < 0.65 else rng.uniform(0, 360)

    def _length(self, least: float, most: float) -> int:
        """A length in pixels, between these shares of a card's."""
        return max(round(self.card_px * self.rng.uniform(least, most)), 1)

    def _ink(self) -> Colour:
        rng = self.rng
        inks = [pale_colour(rng), rng.choice(LAYOUT_INKS), any_colour(rng)]
        return rng.choices(inks, [6, 3, 1])[0]
