"""Moves a table to another Pi."""

import json
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from zotak_pi import files
from zotak_pi.config import calibration
from zotak_pi.config.loading import load_config, parse_config
from zotak_pi.config.model import Config
from zotak_pi.console import accounts
from zotak_pi.console.client import Client, NotRunningError
from zotak_pi.devices.rfid import decks
from zotak_pi.errors import ZotakError
from zotak_pi.journal import copies, database, identity

VERSION = 1
MANIFEST, CONFIGURATION = "backup.json", "zotak.toml"
STATE_FILES = (
    database.FILE_NAME,
    decks.FILE_NAME,
    accounts.FILE_NAME,
    calibration.FILE_NAME,
    identity.FILE_NAME,
)
"""The identity is restored last, so an unfinished restore leaves no table that would start."""


def back_up(config_path: Path, target: Path) -> None:
    config = load_config(config_path)
    identity.read_identity(state := config.state)
    if target.exists():
        raise ZotakError(f"{target} already exists: choose another name")
    sources = {name: state / name for name in STATE_FILES} | _credentials(config)
    sources |= {database.FILE_NAME: state / copies.COPY_NAME, CONFIGURATION: config_path}
    try:
        if (state / database.FILE_NAME).exists():
            _copy_journal(state)
        with TemporaryDirectory(dir=target.parent) as scratch:
            (draft := Path(scratch, target.name)).touch(mode=0o600)
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
            ) as archive:
                archive.writestr(MANIFEST, json.dumps({"version": VERSION}))
                for name, path in sources.items():
                    if path.exists():
                        archive.write(path, name)
            files.sync(draft)
            draft.replace(target)
    finally:
        (state / copies.COPY_NAME).unlink(missing_ok=True)


def restore(backup: Path, config_path: Path) -> Config:
    """Overwrites nothing: every file must be absent, or already the same."""
    try:
        with zipfile.ZipFile(backup) as archive:
            if json.loads(archive.read(MANIFEST))["version"] > VERSION:
                raise ZotakError(f"{backup} is from a newer release: upgrade zotak-pi")
            config = parse_config(archive.read(CONFIGURATION).decode("utf-8-sig"), config_path)
            places = {CONFIGURATION: config_path} | _credentials(config)
            contents = {
                places[name]: archive.read(name) for name in places if name in archive.namelist()
            }
            if (authority := config.broker.ca_file) and authority.exists():
                contents.pop(authority, None)  # It may be the system's own, and newer.
            _check_room(config.state, contents)
            config.state.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(dir=config.state) as scratch:
                names = [name for name in STATE_FILES if name in archive.namelist()]
                archive.extractall(scratch, names)
                _put_in_place(config.state, [Path(scratch, name) for name in names], contents)
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError):
        raise ZotakError(f"{backup} is not a whole backup of a table: use another") from None
    return config


def _copy_journal(state: Path) -> None:
    try:
        Client(state).post("backup")
    except NotRunningError:
        copies.copy_without_secrets(state)


def _credentials(config: Config) -> dict[str, Path]:
    named = {
        "broker-password": config.broker.password_file,
        "broker-authority.pem": config.broker.ca_file,
        "broker-certificate.pem": config.broker.certificate_file,
        "console-certificate.pem": config.console.certificate_file,
    }
    return {name: path for name, path in named.items() if path}


def _check_room(state: Path, contents: dict[Path, bytes]) -> None:
    if any((state / name).exists() for name in (*STATE_FILES, f"{database.FILE_NAME}-wal")):
        raise ZotakError(f"{state} already holds a table: move all its files away first")
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise ZotakError(f"{path} exists, and differs from the backup's: move it away first")


def _put_in_place(state: Path, unpacked: list[Path], contents: dict[Path, bytes]) -> None:
    for path, content in contents.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            files.write_privately(path, content)
    for path in unpacked:
        if path.name == database.FILE_NAME:
            copies.begin_new_epoch(path)
        path.chmod(0o600)
        files.sync(path)
        files.give_to_folder_owner(path.replace(state / path.name))
    files.sync(state)
