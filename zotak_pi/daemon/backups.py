"""Saves a table, so that it can move to another Pi."""

import errno
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from zotak_pi import files
from zotak_pi.config import calibration
from zotak_pi.config.loading import load_config
from zotak_pi.config.model import Config
from zotak_pi.console import accounts
from zotak_pi.devices.rfid import decks
from zotak_pi.errors import ZotakError
from zotak_pi.journal import copies, database, identity
from zotak_pi.journal.checks import checked_identity
from zotak_pi.vision import learnt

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


def back_up(config_path: Path, target: Path) -> None:
    config = load_config(config_path)
    checked_identity(state := config.state)
    if target.exists():
        raise ZotakError(f"{target} already exists: choose another name")
    try:
        # The copy holds the burns until they are erased from it, so it stays in the state folder.
        with TemporaryDirectory(dir=state) as scratch:
            sources = {name: state / name for name in STATE_FILES} | credentials(config)
            sources |= {database.FILE_NAME: Path(scratch, "copy"), CONFIGURATION: config_path}
            if (state / database.FILE_NAME).exists():
                copies.copy_without_secrets(state, sources[database.FILE_NAME])
            _write_archive(target, sources)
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


def _write_archive(target: Path, sources: dict[str, Path]) -> None:
    with TemporaryDirectory(dir=target.parent) as scratch:
        (draft := Path(scratch, target.name)).touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, json.dumps({"version": VERSION}))
            for name, path in sources.items():
                if path.exists():
                    archive.write(path, name)
        files.sync(draft)
        draft.replace(target)
