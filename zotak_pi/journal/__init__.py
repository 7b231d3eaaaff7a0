"""What a table keeps on disk: its identity, its events, its hand and its evidence."""
