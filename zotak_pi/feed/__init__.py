"""The signed MQTT feed: its messages, the table's side and the subscriber's side."""
