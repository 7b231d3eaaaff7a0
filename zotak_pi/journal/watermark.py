"""How far the table has signed, kept in its own file to detect a journal that has gone back.

SQLite takes a damaged write-ahead log for one that a power cut tore, and silently drops its last
commits. The table would then sign other events under numbers that it has already published.
"""

import os
import zlib
from pathlib import Path

from zotak_pi import files
from zotak_pi.journal import database
from zotak_pi.journal.errors import JournalError, disk_errors
from zotak_pi.journal.reader import Head

FILE_NAME = "watermark"
VERSION = 1
_NEW_EPOCH = (
    "Run `zotak backup`, move the state folder away, and run `zotak restore`, "
    "which starts a new epoch"
)


class Watermark:
    def __init__(self, folder: Path, head: Head, *, is_durable: bool) -> None:
        self._path, self._is_durable = folder / FILE_NAME, is_durable
        with disk_errors(self._path):
            check_watermark(folder, stored := read_watermark(folder), head)
            if stored != (head.epoch, head.sequence):
                files.write_privately(self._path, _line(head.epoch, head.sequence))
            self._file = os.open(self._path, os.O_WRONLY)

    def raise_to(self, head: Head) -> None:
        """Call it after each commit of events, and before any of them is shown or sent."""
        # Every line has one length and fits one sector, so this needs no room and cannot tear.
        # A second try writes the line again too, since Linux forgets a write whose flush failed.
        with disk_errors(self._path):
            os.pwrite(self._file, _line(head.epoch, head.sequence), 0)
            if self._is_durable:
                os.fdatasync(self._file)

    def close(self) -> None:
        os.close(self._file)


def read_watermark(folder: Path) -> tuple[str, int] | None:
    """The epoch and the sequence number. A folder that has never been run has none."""
    if not (path := folder / FILE_NAME).exists():
        return None
    stored = path.read_bytes()
    try:
        _, epoch, sequence, _ = stored.decode().split()
        if stored == _line(epoch, int(sequence)):
            return epoch, int(sequence)
    except ValueError:
        pass
    raise JournalError(f"{path} is damaged, so the journal may have gone back. {_NEW_EPOCH}")


def check_not_lost(folder: Path) -> None:
    """A blank journal must never take the place of one that has signed events."""
    if not (folder / database.FILE_NAME).exists() and (read_watermark(folder) or ("", 0))[1]:
        raise JournalError(
            f"{folder} has lost its {database.FILE_NAME}: put it back, or move the folder away "
            "and restore a backup. With no backup, `zotak backup` still saves the key"
        )


def check_watermark(folder: Path, watermark: tuple[str, int] | None, head: Head) -> None:
    if not watermark:
        return
    epoch, sequence = watermark
    # An epoch that has signed nothing can repeat no number.
    if head.sequence < sequence if head.epoch == epoch else head.sequence > 0:
        raise JournalError(
            f"the journal in {folder} has gone back: it has lost events that the table signed, "
            f"up to number {sequence}. {_NEW_EPOCH}"
        )


def _line(epoch: str, sequence: int) -> bytes:
    fields = f"{VERSION} {epoch} {sequence:012}".encode()
    return b"%b %08x\n" % (fields, zlib.crc32(fields))
