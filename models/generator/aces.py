"""Draws the body of an ornate ace: an engraved pip, scrollwork, ribbons and the maker's name."""

import cv2
import numpy as np

from models.generator import ornaments
from models.generator.decks import GOLD, HEIGHT, WIDTH
from models.generator.lettering import arched, lettering
from models.generator.paint import (
    Colour,
    Mask,
    Point,
    any_colour,
    blank,
    stamp,
    thickened,
)
from models.generator.press import Press
from models.generator.subjects import Subject
from zotak_pi.vision.networks import FOREIGN, NOTHING


class AcePress(Press):
    def print(self, subject: Subject) -> None:
        rng, ink = self.rng, self.deck.ink_colour(self.rng, subject.body_ink)
        trim = rng.choice([ink, ink, ink, ink, GOLD, any_colour(rng)])
        width = round(WIDTH * rng.triangular(0.22, 0.62 if self.deck.jumbo else 0.86, 0.55))
        height = round(min(width * rng.uniform(1, 1.4), HEIGHT * 0.72))
        centre = (WIDTH / 2, HEIGHT * rng.uniform(0.41, 0.53))
        if subject.shape == NOTHING:
            width, height = max(width, 110), max(height, 140)
        if subject.shape == NOTHING or rng.random() < 0.6:
            self._surround(width, height, centre, trim)
        top, bottom = centre[1] - height / 2, centre[1] + height / 2
        # The pip is printed last, since its point or its stem may be all that gives its suit.
        if rng.random() < 0.3:
            bottom = self._ribbon(width, bottom + rng.uniform(-12, 12), ink)
        self._makers_name(top, bottom, ink)
        if subject.shape == NOTHING and rng.random() < 0.5:
            self._crest(width, height, centre, ink)
        else:
            # Artwork may also be an engraved shield or gem, which must not be taken for a suit.
            shape = FOREIGN if subject.shape == NOTHING else subject.shape
            self._engraved_pip(self._outline(shape, width, height), centre, ink, trim)

    def _outline(self, suit: str, width: int, height: int) -> Mask:
        pip = cv2.resize(self.pip(suit), (width, height))
        return np.asarray(cv2.threshold(cv2.blur(pip, (3, 3)), 127, 255, cv2.THRESH_BINARY)[1])

    def _surround(self, width: int, height: int, centre: Point, ink: Colour) -> None:
        rng = self.rng
        kinds = [ornaments.scrollwork, ornaments.scrollwork, ornaments.wreath, ornaments.rosette]
        for draw in rng.sample(kinds, rng.choice([1, 1, 2])):
            growth = rng.uniform(1.25, 1.9)
            size = min(width * growth, WIDTH * 0.94), min(height * growth, HEIGHT * 0.88)
            stamp(self.face, draw(rng, round(size[0]), round(size[1])), ink, centre)

    def _engraved_pip(self, pip: Mask, centre: Point, ink: Colour, trim: Colour) -> None:
        """Whatever fills the pip, a rim of ink is left, so that the suit can be seen."""
        rng, paper, (height, width) = self.rng, self.deck.paper, pip.shape
        gap = rng.randint(1, 5)
        if rng.random() < 0.35:
            stamp(self.face, thickened(pip, gap + rng.randint(1, 3)), trim, centre)
        stamp(self.face, thickened(pip, gap), paper, centre)
        stamp(self.face, pip, ink, centre)

        depth = cv2.distanceTransform(np.pad(pip, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        rim = rng.uniform(2, 3 + width * 0.03)
        band = rim + rng.choice([0, width * rng.uniform(0.02, 0.09)])
        border = self._texture(width, height) if rng.random() < 0.7 else 255
        inside = self._texture(width, height)
        if rng.random() < 0.25:  # dark lines on paper, in place of pale lines on ink
            inside = cv2.bitwise_not(inside)
        cut = inside * (depth > band + 2) + border * ((depth > rim) & (depth <= band))
        stamp(self.face, cut.astype(np.uint8), rng.choice([paper, paper, paper, trim]), centre)
        _, deepest, _, (_, row) = cv2.minMaxLoc(depth)
        if (room := deepest - rim) > 12 and rng.random() < 0.65:
            middle = (centre[0], centre[1] - height / 2 + row)
            self._medallion(round(room * rng.uniform(1, 1.55)), middle, ink)

    def _texture(self, width: int, height: int) -> Mask:
        rng = self.rng
        match rng.choices(["hatched", "ornament", "both", "solid"], [3, 4, 2, 1])[0]:
            case "hatched":
                return ornaments.hatching(rng, width, height, rng.uniform(3, 9))
            case "ornament":
                return ornaments.any_ornament(rng, self.materials, width, height)
            case "both":
                shading = ornaments.hatching(rng, width, height, rng.uniform(2, 5)) // 2
                return cv2.max(shading, ornaments.scrollwork(rng, width, height))
        return blank(width, height)

    def _medallion(self, width: int, centre: Point, ink: Colour) -> None:
        """An oval that contains a figure, an ornament or the maker's initials."""
        rng, height = self.rng, round(width * self.rng.uniform(1, 1.25))
        ground, line = rng.sample([self.deck.paper, ink], 2)
        oval = (centre, (width, height), 0)
        cv2.ellipse(self.face, oval, ground, cv2.FILLED, cv2.LINE_AA)
        if rng.random() < 0.3:
            motif = lettering(rng, self.materials, width * 0.75, height * rng.uniform(0.2, 0.55))
        else:
            draw = rng.choice([ornaments.figure, ornaments.any_ornament])
            motif = draw(rng, self.materials, width, height)
        stamp(self.face, motif, line, centre)
        if rng.random() < 0.6:
            cv2.ellipse(self.face, oval, line, rng.randint(1, 2), cv2.LINE_AA)

    def _crest(self, width: int, height: int, centre: Point, ink: Colour) -> None:
        """Artwork that replaces the pip, and does not have the shape of any suit."""
        rng = self.rng
        stamp(self.face, ornaments.any_ornament(rng, self.materials, width, height), ink, centre)
        if rng.random() < 0.6:
            self._medallion(round(width * rng.uniform(0.35, 0.7)), centre, ink)

    def _ribbon(self, width: float, row: float, ink: Colour) -> float:
        """A curved band of lettering. Returns the row at which it ends."""
        rng, centre = self.rng, (WIDTH / 2, row)
        width, height = min(width * rng.uniform(0.9, 1.3), WIDTH * 0.8), rng.uniform(9, 17)
        name = np.pad(lettering(rng, self.materials, width, height), 4)
        bend = rng.choice([-1, -1, 1]) * rng.uniform(0.3, 1.6)
        band = arched(np.full_like(name, 255), bend)
        ground, line = rng.sample([self.deck.paper, ink], 2)
        stamp(self.face, thickened(band, 1), line, centre)
        stamp(self.face, band, ground, centre)
        stamp(self.face, arched(name, bend), line, centre)
        return row + len(band) / 2

    def _makers_name(self, top: float, bottom: float, ink: Colour) -> None:
        """Lines of lettering above and below the artwork, as far as there is room for them."""
        rng = self.rng
        for edge, direction, lines in (
            (top, -1, rng.randint(0, 2)),
            (bottom, 1, rng.randint(0, 4)),
        ):
            for row in range(lines):
                height = (
                    rng.uniform(12, 30) if row == 0 and rng.random() < 0.7 else rng.uniform(5, 11)
                )
                line = lettering(rng, self.materials, WIDTH * rng.uniform(0.25, 0.66), height)
                if row == 0 and rng.random() < 0.3:
                    line = arched(line, -direction * rng.uniform(0.5, 1.8))
                edge += direction * (len(line) + rng.uniform(3, 10))
                if 8 < edge < HEIGHT - 8:
                    centre = (WIDTH / 2, edge - direction * len(line) / 2)
                    stamp(self.face, thickened(line, 3), self.deck.paper, centre)
                    stamp(self.face, line, ink, centre)
