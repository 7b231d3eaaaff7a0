"""Trains the networks in `zotak_pi/vision/weights`. See the README beside this file."""
