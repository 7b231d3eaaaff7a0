"""Reads the journal for people: history, proof and statistics."""
