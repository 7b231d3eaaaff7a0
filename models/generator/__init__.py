"""Draws cards that no maker ever printed, and photographs them badly."""
