"""Wire-level simulators of tags and readers."""
