"""A burn box: what lies in it, and following that in time."""
