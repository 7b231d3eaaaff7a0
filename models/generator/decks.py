"""What varies from one maker's deck to another's."""

from dataclasses import dataclass
from random import Random

from models.generator.paint import Colour, Point

WIDTH, HEIGHT = 250, 350
MIDDLE = (WIDTH / 2, HEIGHT / 2)
WHITE = (255.0, 255.0, 255.0)


@dataclass(frozen=True)
class Deck:
    """A deck's paper, and its proportions in fractions of the card's width and height."""

    paper: Colour
    jumbo: bool
    four_indices: bool
    rank_size: Point
    rank_centre: Point
    suit_size: Point
    suit_centre: Point
    pip_size: Point
    pip_spread: Point
    panel_size: Point

    @classmethod
    def any(cls, rng: Random) -> "Deck":
        between = rng.uniform
        jumbo = rng.random() < 0.35
        if jumbo:
            rank, suit = (between(0.12, 0.22), between(0.14, 0.235)), between(0.11, 0.19)
            pip, spread = between(0.085, 0.16), (between(0.085, 0.16), between(0.15, 0.29))
            pip = min(pip, spread[0] * 1.15, spread[1] * 0.75)
            panel = (2 * spread[0] + pip + between(0.03, 0.1), 2 * spread[1] + pip + 0.04)
        else:
            rank, suit = (between(0.06, 0.125), between(0.07, 0.14)), between(0.06, 0.11)
            pip, spread = between(0.15, 0.26), (between(0.18, 0.26), between(0.26, 0.35))
            panel = (between(0.6, 0.74), between(0.72, 0.88))
            if rng.random() < 0.15:  # as on continental decks, whose frame takes in the index
                panel = (between(0.8, 0.95), between(0.86, 0.96))
        suit_size = (suit, suit * between(0.7, 1.1))
        x, top = max(rank[0], suit) / 2 + between(0.012, 0.06), between(0.02, 0.065)
        below = top + rank[1] + between(0.006, 0.03) + suit_size[1] / 2
        level = between(228, 252)
        return cls(
            paper=(level - between(0, 18), level - between(0, 4), level),
            jumbo=jumbo,
            four_indices=rng.random() < 0.25,
            rank_size=rank,
            rank_centre=(x, top + rank[1] / 2),
            suit_size=suit_size,
            suit_centre=(x, below),
            pip_size=(pip, min(pip * between(0.72, 1.02), spread[1] * 0.68)),
            pip_spread=spread,
            panel_size=panel,
        )


def ink_colour(rng: Random, ink: str) -> Colour:
    between = rng.uniform
    match ink:
        case "red":
            green = between(10, 75)
            return green + between(-10, 25), green, between(150, 240)
        case "blue":
            return between(150, 230), between(50, 130), between(0, 45)
        case "green":
            return between(20, 80), between(105, 170), between(0, 50)
    level = between(8, 55)
    return level + between(-4, 10), level, level + between(-4, 6)
