"""The table controller for the Zotak Poker side bet."""
