"""Wires a real table together, and looks after it."""
