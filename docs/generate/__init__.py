"""Writes the parts of the manual that come from the code: `python -m docs.generate`."""
