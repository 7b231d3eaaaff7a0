"""Formats amounts of money for people. Everywhere else they are in minor units, such as pence."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

CURRENCIES_BY_DECIMALS = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
}
"""In ISO 4217, every other currency has two decimals. `console/pages/money.js` has the same
lists."""
SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$"}


def money(minor_units: int, currency: str) -> str:
    """Format an amount. A whole amount is written without decimals.

    >>> money(5000, "GBP"), money(250, "EUR"), money(5000, "JPY"), money(500, "KWD")
    ('£50', '€2.50', '5,000 JPY', '0.500 KWD')
    """
    lists = CURRENCIES_BY_DECIMALS.items()
    decimals = next((count for count, codes in lists if currency in codes.split()), 2)
    amount = Decimal(minor_units).scaleb(-decimals)
    digits = f"{amount:,.{decimals if amount % 1 else 0}f}"
    return SYMBOLS[currency] + digits if currency in SYMBOLS else f"{digits} {currency}"


def stake_ranges(limits: Mapping[str, Any], square_names: Mapping[str, str]) -> str:
    """Describe limits, given in the form that events have. A square with no name shows its id.

    >>> own = {"pair_2": {"minimum": 100, "maximum": 550}}
    >>> limits = {"currency": "GBP", "minimum": 100, "maximum": 5000, "squares": own}
    >>> stake_ranges(limits, {"pair_2": "Pair of 2s"})
    '£1 to £50 (Pair of 2s: £1 to £5.50)'
    >>> stake_ranges({"currency": "CHF", "minimum": 500, "maximum": 200000}, {})
    '5 CHF to 2,000 CHF'
    """

    def span(stakes: Mapping[str, Any]) -> str:
        return " to ".join(money(stakes[end], limits["currency"]) for end in ("minimum", "maximum"))

    own = "; ".join(
        f"{square_names.get(square, square)}: {span(stakes)}"
        for square, stakes in limits.get("squares", {}).items()
    )
    return f"{span(limits)} ({own})" if own else span(limits)
