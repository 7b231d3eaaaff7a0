"""The rules, written a second time from the rule sheet, with nothing taken from the product."""

POINTS = dict(zip("A23456789TJQK", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10], strict=True))
CARDS = [rank + suit for rank in POINTS for suit in "cdhs"]
ODDS = {
    "pair_2": 200,
    "pair_a_k": 100,
    "pair_9_10_j_q": 50,
    "total_8_9": 10,
    "total_4_5_6_8_10": 5,
    "total_3_7_9_16": 5,
    "both_red": 3,
    "both_black": 3,
    "total_15_16_18_19_20": 2,
    "total_11_12_13_14_15_17": 1,
    "same_colour": 1,
}


def winners(second, third):
    colours = {"red" if card[1] in "hd" else "black" for card in (second, third)}
    pair = second[0].lower().replace("t", "10") if second[0] == third[0] else None
    facts = {
        "pair": pair,
        "total": str(POINTS[second[0]] + POINTS[third[0]]),
        "both": colours.pop() if len(colours) == 1 else None,
    }
    facts["same"] = facts["both"] and "colour"
    return [square for square in ODDS if facts[square.split("_")[0]] in square.split("_")[1:]]


def due(burns, square, stake):
    """What a wager within the limits is paid, stake included."""
    if not burns:
        return stake
    return stake * (ODDS[square] + 1) if square in winners(*burns) else 0
