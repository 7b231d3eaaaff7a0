"""Logs a command in to a running table."""

from pathlib import Path

from zotak_pi.cli.options import ask_secret
from zotak_pi.console.client import Client


def logged_in(state: Path, supervisor: str) -> Client:
    client = Client(state)
    client.view()  # If no table is running, that is said before the secret is asked for.
    client.log_in(supervisor, ask_secret(f"Secret of {supervisor}: "))
    return client
