"""The table's configuration file."""
