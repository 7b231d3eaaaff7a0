"""The `zotak` command."""
