"""One table: the loop that owns the hand, and the view of it that anyone may see."""
