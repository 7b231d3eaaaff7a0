"""What each network can answer, in the order of its outputs."""

from zotak_pi.game.cards import RANKS, SUITS

NOTHING = "nothing"
FOREIGN = "foreign"
"""A mark shows, but it is none of a poker deck's."""
OTHER_INK = "other"
COURT = "court"
PICTURE = "picture"
ONE_CARD = "one card"
SEVERAL_CARDS = "several cards"

CONTENTS = (ONE_CARD, SEVERAL_CARDS, NOTHING)
INDEX_RANKS = (*RANKS, FOREIGN, NOTHING)
BODIES = (*RANKS[:10], COURT, PICTURE, NOTHING)
SHAPES = (*SUITS, FOREIGN, NOTHING)
INKS = ("black", "red", "blue", "green", OTHER_INK)

FINDER_CELLS = 8
"""The finder divides the scene into this many rows and columns, and answers for each cell."""

CORNER_UNIT = 0.1
"""The framer gives each corner's error in this fraction of the card's side."""
