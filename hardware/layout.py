"""The layout at true size, as SVG. For one table's own: `python -m hardware.layout CONFIG`."""

import sys
from pathlib import Path
from textwrap import wrap
from xml.sax.saxutils import escape

from zotak_pi.config.loading import load_config
from zotak_pi.game.inputs import MOST_BOARD_CARDS
from zotak_pi.game.paytable import SQUARES, USUAL_ODDS, Odds, odds_text

SQUARE_MM, GAP_MM, EDGE_MM = (64, 80), 4, 16
BOX_MM, BOXES_APART_MM = (67.5, 92.9), 170
"""A box is the camera well's pocket. The two lie far enough apart for wells or antennas."""
WIDTH_MM = len(SQUARES) * (SQUARE_MM[0] + GAP_MM) - GAP_MM + 2 * EDGE_MM
HEIGHT_MM = 366
PLACE_MM, PLACES_APART_MM, BOARD_TOP_MM = (69, 95), 75.5, 150
"""The board lies between the boxes, at the dealer's edge, and the squares."""
FELT, GOLD, IVORY = "#0d4a33", "#e3c271", "#f7f2e4"
FILLS = {"both_red": "#9c1c25", "both_black": "#121416"}
WITHOUT_MINOR_UNITS = ("CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF")


def layout(odds: Odds = USUAL_ODDS, minimum: str = "________", maximum: str = "________") -> str:
    shapes = [f'<rect width="{WIDTH_MM}" height="{HEIGHT_MM}" fill="{FELT}"/>']
    top = HEIGHT_MM - EDGE_MM - SQUARE_MM[1]
    for at, square in enumerate(SQUARES):
        left = EDGE_MM + at * (SQUARE_MM[0] + GAP_MM)
        middle, pays = left + SQUARE_MM[0] / 2, odds[square.id]
        shapes.append(_frame(square.id, left, top, SQUARE_MM, FILLS.get(square.id, "none")))
        for row, line in enumerate(wrap(square.name, 13)):
            shapes.append(_text(line, middle, top + 16 + 10 * row, 8, IVORY))
        shapes.append(_text(odds_text(pays).capitalize(), middle, top + 69, 12, GOLD))
    for box, name, side in ((2, "Second burn", -1), (3, "Third burn", 1)):
        middle = WIDTH_MM / 2 + side * BOXES_APART_MM / 2
        shapes.append(_frame(f"box{box}", middle - BOX_MM[0] / 2, EDGE_MM, BOX_MM, "none"))
        shapes.append(_text(f"{box}: {name}", middle, EDGE_MM + BOX_MM[1] + 13, 9, IVORY))
    for place in range(MOST_BOARD_CARDS):
        edge = WIDTH_MM / 2 + (place - 2) * PLACES_APART_MM - PLACE_MM[0] / 2
        shapes.append(_frame(f"board{place + 1}", edge, BOARD_TOP_MM, PLACE_MM, "none"))
    notice = ("Stakes on each square", f"Minimum {minimum}", f"Maximum {maximum}")
    rules = ("Ace counts 1. Jack, queen and king count 10.", "No flop: all wagers are returned.")
    shapes.append(_text("ZOTAK POKER", 135, 56, 27, GOLD))
    shapes += [_text(line, 135, 78 + 13 * row, 9, IVORY) for row, line in enumerate(rules)]
    shapes += [
        _text(line, WIDTH_MM - 135, 46 + 21 * row, 14, IVORY if row else GOLD)
        for row, line in enumerate(notice)
    ]
    size = f'width="{WIDTH_MM}mm" height="{HEIGHT_MM}mm" viewBox="0 0 {WIDTH_MM} {HEIGHT_MM}"'
    style = 'font-family="Georgia, serif" text-anchor="middle"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *shapes, "</svg>\n"]
    )


def _frame(name: str, left: float, top: float, size: tuple[float, float], fill: str) -> str:
    place = f'x="{left}" y="{top}" width="{size[0]}" height="{size[1]}" rx="4"'
    return f'<rect id="{name}" {place} fill="{fill}" stroke="{GOLD}" stroke-width="1.2"/>'


def _text(words: str, x: float, y: float, size: float, colour: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size}" fill="{colour}">{escape(words)}</text>'


def _money(minor_units: int, currency: str) -> str:
    amount = f"{minor_units:,}" if currency in WITHOUT_MINOR_UNITS else f"{minor_units / 100:,.2f}"
    return f"{amount.removesuffix('.00')} {currency}"


if __name__ == "__main__":
    config = load_config(Path(sys.argv[1]))
    limits = config.limits
    stakes = (
        [_money(each, limits.currency) for each in (limits.minimum, limits.maximum)]
        if limits
        else []
    )
    print(layout(config.odds, *stakes), end="")
