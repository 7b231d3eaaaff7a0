"""Learnt decks: a template of each card, how a deck is learnt, and how a card is matched."""
