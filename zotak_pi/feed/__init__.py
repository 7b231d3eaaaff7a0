"""The signed MQTT feed: its messages and keys, the subscriber, and settlement."""
