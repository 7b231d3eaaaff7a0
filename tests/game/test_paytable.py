from fractions import Fraction
from itertools import combinations

import pytest

from tests import oracle
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import Card
from zotak_pi.game.paytable import SQUARES, USUAL_ODDS
from zotak_pi.game.results import resolve

WINS = [6, 12, 24, 118, 216, 214, 325, 325, 436, 636, 650]
EDGES = [9.05, 8.60, 7.69, 2.11, 2.26, 3.17, 1.96, 1.96, 1.36, 4.07, 1.96]
PUBLISHED = [9.09, 8.68, 7.83, 2.32, 2.70, 3.78, 1.96, 1.96, 2.02, 7.83, 1.96]


def test_all_1326_pairs_resolve_by_the_rules_in_either_order():
    pairs = list(combinations(oracle.CARDS, 2))
    assert len(pairs) == 1326
    for pair in pairs + [pair[::-1] for pair in pairs]:
        result = resolve(*map(Card.parse, pair), USUAL_ODDS)
        assert [(each.id, each.odds) for each in result.squares] == list(oracle.ODDS.items())
        assert [each.id for each in result.squares if each.result == "win"] == oracle.winners(*pair)
        assert result.total == sum(oracle.POINTS[card[0]] for card in pair)


@pytest.mark.parametrize(
    ("square", "wins", "edge", "published"), list(zip(SQUARES, WINS, EDGES, PUBLISHED, strict=True))
)
def test_house_edges(square, wins, edge, published):
    assert square.wins == wins
    assert round(float(square.house_edge(square.usual_odds)) * 100, 2) == edge
    # For all but the colours, the rule sheet gives the odds' shortfall as a share of the true odds.
    true_odds = Fraction(1326 - wins, wins)
    shortfall = round(float(1 - square.usual_odds / true_odds) * 100, 2)
    assert (shortfall if square.id.startswith(("pair", "total")) else edge) == published


@pytest.mark.parametrize("text", ["Td", "10d", "10D", " td "])
def test_cards_are_read_as_people_write_them(text):
    assert str(Card.parse(text)) == "Td"


@pytest.mark.parametrize("text", ["", "A", "s", "1s", "11h", "Ax", "A2s", "sA"])
def test_other_text_is_not_a_card(text):
    with pytest.raises(ZotakError, match="is not a card"):
        Card.parse(text)


def test_one_card_cannot_be_both_burns():
    with pytest.raises(ZotakError, match="only one"):
        resolve(Card.parse("2s"), Card.parse("2S"), USUAL_ODDS)
