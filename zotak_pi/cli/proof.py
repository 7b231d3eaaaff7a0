"""`zotak verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from zotak_pi.audit.verification import TamperedError, verify_export, verify_journal
from zotak_pi.cli.options import DEFAULT_STATE, State
from zotak_pi.cli.output import say
from zotak_pi.errors import ZotakError
from zotak_pi.feed.signing import read_keys
from zotak_pi.journal.identity import read_identity

app = Typer()


@app.command()
def verify(
    export: Annotated[
        Path | None, Argument(metavar="[FILE]", help="An export, in place of a journal.")
    ] = None,
    state: State = DEFAULT_STATE,
    keys: Annotated[
        Path | None, Option(metavar="FILE", help="What `zotak key` prints for each table.")
    ] = None,
    head: Annotated[
        str | None, Option(metavar="HASH", help="The last event's hash, as a heartbeat gave it.")
    ] = None,
) -> None:
    """Check that nothing in a journal or an export was altered, dropped or reordered."""
    if export and not keys:
        raise ZotakError("an export is checked against a keys file: add --keys FILE")
    if export and keys:
        chains = verify_export(export, read_keys(keys))
    else:
        own = read_identity(state)
        trusted = read_keys(keys) if keys else own.keys()
        chains = [verify_journal(state, own.table, trusted)]
    ends = [chain.cursor.hash if chain.cursor else "nothing" for chain in chains]
    if head and head.strip().lower() not in ends:
        raise TamperedError(
            "it does not end at that hash: its last events are missing, or it is newer"
        )
    for chain, end in zip(chains, ends, strict=True):
        kind = "simulated " if chain.simulated else ""
        say(f"{chain.table}: {chain.count} {kind}events are whole and in order, up to {end}")
        if chain.disowned:
            say(f"  {chain.disowned} more prove nothing: a restore with a new key disowned them")
    if export and not head:
        say("To prove that nothing follows, give --head the hash from the table's heartbeat.")
