"""Reads tagged cards, through the Pico bridge or a PN532."""
