"""Cameras, RFID readers, buttons and lamps. Their threads only report what they saw."""
