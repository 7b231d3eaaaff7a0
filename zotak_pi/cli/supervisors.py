"""`zotak supervisor`."""

import sys

from typer import Typer

from zotak_pi.cli.options import DEFAULT_STATE, State, ask_secret
from zotak_pi.cli.output import say
from zotak_pi.console.accounts import account_names, remove_account, set_account
from zotak_pi.errors import ZotakError
from zotak_pi.journal.identity import read_identity

app = Typer(name="supervisor", help="Manage supervisors' accounts.", no_args_is_help=True)


@app.command()
def add(name: str, state: State = DEFAULT_STATE) -> None:
    """Make an account, or give an existing one a new secret."""
    read_identity(state)
    secret = ask_secret(f"New secret for {name}: ")
    if sys.stdin.isatty() and secret != ask_secret("Again: "):
        raise ZotakError("the two secrets differ, so nothing was changed: try again")
    set_account(state, name, secret)
    say(f"{name} can now log in.")


@app.command()
def remove(name: str, state: State = DEFAULT_STATE) -> None:
    """Delete an account, and end its sessions."""
    read_identity(state)
    remove_account(state, name)
    say(f"{name} can no longer log in.")


@app.command("list")
def list_accounts(state: State = DEFAULT_STATE) -> None:
    """Name the accounts."""
    read_identity(state)
    for name in account_names(state):
        say(name)
