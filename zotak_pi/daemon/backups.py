"""Saves a table, so that it can move to another Pi."""

import errno
import json
import zipfile
from pathlib import Path
from typing import BinaryIO

from zotak_pi import scratch
from zotak_pi.config import calibration
from zotak_pi.config.loading import load_config
from zotak_pi.config.model import Config
from zotak_pi.console import accounts
from zotak_pi.devices.rfid import decks
from zotak_pi.errors import ZotakError
from zotak_pi.journal import copies, database, identity
from zotak_pi.journal.checks import checked_identity
from zotak_pi.vision.templates import storage as learnt

VERSION = 1
MANIFEST, CONFIGURATION = "backup.json", "zotak.toml"
STATE_FILES = (
    database.FILE_NAME,
    decks.FILE_NAME,
    accounts.FILE_NAME,
    calibration.FILE_NAME,
    learnt.FILE_NAME,
    identity.FILE_NAME,
)
"""The identity is restored last, so an unfinished restore leaves no table that would start."""
_OLD_SCRATCH_FILES = ("copy", "copy-journal", "copy-wal", "copy-shm")
"""What a killed backup of release 0.2.0 could leave. Unlike a restore's files, these hold burns."""
_FIRST_NAME_OFFSET = 30
"""Where a ZIP file names its first member."""


def back_up(config_path: Path, target: Path) -> None:
    config = load_config(config_path)
    sweep_state(state := config.state)
    scratch.sweep(target.parent, _is_unfinished_backup)
    checked_identity(state)
    if target.exists():
        raise ZotakError(f"{target} already exists: choose another name")
    sources = {name: state / name for name in STATE_FILES if name != database.FILE_NAME}
    sources |= credentials(config) | {CONFIGURATION: config_path}
    try:
        with scratch.whole_file(target) as file:
            _write_archive(file, state, sources)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise ZotakError(
            f"the disk is full, so no backup was made: free some space in {state} and beside "
            f"{target}"
        ) from None


def credentials(config: Config) -> dict[str, Path]:
    """The files that a configuration names, by their names in a backup."""
    named = {
        "broker-password": config.broker.password_file,
        "broker-authority.pem": config.broker.ca_file,
        "broker-certificate.pem": config.broker.certificate_file,
        "console-certificate.pem": config.console.certificate_file,
    }
    return {name: path for name, path in named.items() if path}


def sweep_state(state: Path) -> None:
    """Delete what killed backups and restores have left in a state folder."""
    scratch.sweep(state, lambda path: path.name in _OLD_SCRATCH_FILES)


def sweep_trials(backups: Path) -> None:
    """Delete the trial backups of an upgrade, or a going back, that was killed."""
    scratch.sweep(backups, lambda path: path.name == "trial.zip" or _is_unfinished_backup(path))


def _is_unfinished_backup(path: Path) -> bool:
    """A whole backup is never swept, since someone may have put it there to keep."""
    with path.open("rb") as file:
        header = file.read(_FIRST_NAME_OFFSET + len(MANIFEST))
    is_a_backup = header.startswith(b"PK") and header[_FIRST_NAME_OFFSET:] == MANIFEST.encode()
    return is_a_backup and not zipfile.is_zipfile(path)


def _write_archive(file: BinaryIO, state: Path, sources: dict[str, Path]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps({"version": VERSION}))
        if (state / database.FILE_NAME).exists():
            with copies.copy_without_secrets(state) as copy:
                archive.write(f"/proc/self/fd/{copy.fileno()}", database.FILE_NAME)
        for name, path in sources.items():
            if path.exists():
                archive.write(path, name)
