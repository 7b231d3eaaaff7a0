"""Upgrades an installed table, and takes it back."""
