"""One view of every table in a card room, and a copy of all that they have signed."""
