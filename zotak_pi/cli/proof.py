"""`zotak verify` and `zotak report`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from zotak_pi.audit.history import all_hands
from zotak_pi.audit.statistics import Frequency, summarise
from zotak_pi.audit.verification import TamperedError, verify_export, verify_journal
from zotak_pi.cli.options import DEFAULT_STATE, AsJson, State
from zotak_pi.cli.output import say, say_json, say_table
from zotak_pi.clock import timestamp
from zotak_pi.errors import ZotakError
from zotak_pi.feed.signing import read_keys
from zotak_pi.journal.identity import read_identity
from zotak_pi.journal.reader import read_journal
from zotak_pi.templates import write_page

app = Typer()

Moment = Annotated[
    str | None, Option(metavar="TIME", help="Such as 2026-03-01 or 2026-03-01T18:00; local time.")
]
BAR_WIDTH = 30


@app.command()
def verify(
    export: Annotated[
        Path | None, Argument(metavar="[FILE]", help="An export, in place of a journal.")
    ] = None,
    state: State = DEFAULT_STATE,
    keys: Annotated[
        Path | None, Option(metavar="FILE", help="A line from `zotak key` for each table.")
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
        own = read_identity(state).signer()
        trusted = read_keys(keys) if keys else {own.table: own.public_key}
        chains = [verify_journal(state, own.table, trusted)]
    ends = [chain.cursor.hash if chain.cursor else "nothing" for chain in chains]
    if head and head.strip().lower() not in ends:
        raise TamperedError(
            "it does not end at that hash: its last events are missing, or it is newer"
        )
    for chain, end in zip(chains, ends, strict=True):
        kind = "simulated " if chain.simulated else ""
        say(f"{chain.table}: {chain.count} {kind}events are whole and in order, up to {end}")
    if export and not head:
        say("To prove that nothing follows, give --head the hash from the table's heartbeat.")


@app.command()
def report(
    state: State = DEFAULT_STATE,
    since: Moment = None,
    until: Moment = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write it as a page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Sum up a period. Fails if it shows a biased deck or a systematic misread."""
    table, first, last = read_identity(state).table, _moment(since) or "", _moment(until) or "~"
    if first >= last:
        raise ZotakError("--since must be before --until")
    with read_journal(state) as journal:
        summary = summarise(hand for hand in all_hands(journal) if first <= hand.opened < last)
    period = f"from {since or 'its first hand'} until {until or 'now'}"
    if html:
        write_page("report.html", html, table=table, period=period, report=summary)
    if as_json:
        say_json(asdict(summary))
    else:
        say(f"Table {table}, {period}\n")
        counts = {"hands": summary.hands, **summary.outcomes, "unsure reads": summary.unsure_reads}
        counts |= {"entered": summary.entered, "corrected": summary.corrected}
        say_table(
            [
                *counts.items(),
                *((f"held: {cause}", count) for cause, count in summary.holds.items()),
            ]
        )
        for kind in ("card", "square", "suit", "rank"):
            rows = [_row(each) for each in summary.frequencies if each.kind == kind]
            say()
            say_table(
                [
                    (
                        kind.capitalize(),
                        "Seen",
                        "Expected",
                        "| marks the expectation".ljust(BAR_WIDTH),
                        "",
                    ),
                    *rows,
                ]
            )
        say(f"\n{summary.verdict}")
    raise Exit(summary.flagged)


def _row(each: Frequency) -> tuple[object, ...]:
    half = BAR_WIDTH // 2
    bar = ("█" * min(round(half * each.seen / (each.expected or 1)), BAR_WIDTH)).ljust(BAR_WIDTH)
    return (
        each.name,
        each.seen,
        f"{each.expected:.1f}",
        f"{bar[:half]}|{bar[half:]}",
        "FLAGGED" * each.flagged,
    )


def _moment(text: str | None) -> str | None:
    try:
        return timestamp(datetime.fromisoformat(text.strip().upper())) if text else None
    except (ValueError, OverflowError):
        raise ZotakError(
            f"{text!r} is not a time: write it like 2026-03-01 or 2026-03-01T18:00"
        ) from None
