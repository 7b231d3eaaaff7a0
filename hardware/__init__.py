"""Draws the table's parts: `make drawings`."""
