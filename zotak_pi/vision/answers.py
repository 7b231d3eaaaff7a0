"""What each network can answer, in the order of its outputs."""

from zotak_pi.game.cards import RANKS, SUITS

NOTHING = "nothing"
FOREIGN = "foreign"
"""A mark shows, but it is none of a poker deck's."""
OTHER_INK = "other"
COURT = "court"
PICTURE = "picture"
FACE_UP = "face up"
FACE_DOWN = "face down"

CONTENTS = (FACE_UP, FACE_DOWN, NOTHING)
INDEX_RANKS = (*RANKS, FOREIGN, NOTHING)
BODIES = (*RANKS[:10], COURT, PICTURE, NOTHING)
SHAPES = (*SUITS, FOREIGN, NOTHING)
INKS = ("black", "red", "blue", "green", OTHER_INK)

CELL_PX = 16
"""A finder divides what it is shown into squares of this side, and answers for each."""
CELLS_OF_A_CARD = 3
"""Part of a card shows if it is seen in this many of those squares."""

CORNER_UNIT = 0.1
"""The framer gives each corner's error in this fraction of the card's side."""
