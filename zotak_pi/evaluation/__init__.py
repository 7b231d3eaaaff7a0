"""Runs the recogniser over an engineer's own pictures and videos."""
