"""Scratch files that may hold secrets, and so must not outlive the command that made them.

A command can be killed, or lose its power, before it tidies up. So a file has no name where that
is possible. Otherwise it goes in a scratch folder, which its command keeps locked, and `sweep`
deletes every such folder whose lock has been let go.
"""

import errno
import fcntl
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import BinaryIO

from zotak_pi import files

log = logging.getLogger(__name__)

PREFIX = ".zotak-scratch-"
_OLD_NAME = re.compile("tmp[a-z0-9_]{8}")
"""Releases up to 0.2.0 used Python's default name, which other programs use too."""


@contextmanager
def folder_in(parent: Path) -> Iterator[Path]:
    """A private folder, which is deleted after use or else by a later `sweep` of its parent."""
    with ExitStack() as held:
        # A sweep may take a new folder in the moment before it is locked.
        while not _lock(folder := Path(mkdtemp(prefix=PREFIX, dir=parent)), held):
            pass
        held.callback(shutil.rmtree, folder, ignore_errors=True)
        # The caller gets an inner folder, which it is free to lock for its own purposes.
        (inner := folder / "files").mkdir(mode=0o700)
        # The table must be able to sweep what a command under sudo has left in its state folder.
        with suppress(PermissionError):
            files.give_to_folder_owner(folder)
            files.give_to_folder_owner(inner)
        yield inner


@contextmanager
def whole_file(target: Path) -> Iterator[BinaryIO]:
    """A new private file, which gets its name only once all of it is on the disk."""
    with ExitStack() as opened:
        draft = None
        try:
            descriptor = os.open(target.parent, os.O_TMPFILE | os.O_RDWR, 0o600)
        except OSError as error:
            if error.errno != errno.EOPNOTSUPP:
                raise
            # Some file systems, such as a USB stick's FAT, cannot hold a file that has no name.
            draft = opened.enter_context(folder_in(target.parent)) / target.name
            descriptor = os.open(draft, os.O_CREAT | os.O_RDWR, 0o600)
        file = opened.enter_context(os.fdopen(descriptor, "r+b"))
        yield file
        file.flush()
        os.fsync(descriptor)
        if draft:
            draft.replace(target)
        else:
            opened.callback(os.close, descriptors := os.open("/proc/self/fd", os.O_RDONLY))
            os.link(str(descriptor), target, src_dir_fd=descriptors)
    # A folder that can be written but not read cannot be flushed.
    with suppress(PermissionError):
        files.sync(target.parent)


def sweep(parent: Path, is_ours: Callable[[Path], bool]) -> None:
    """Delete the scratch folders that no running command is using.

    Release 0.2.0 and earlier did not mark their folders, so `is_ours` judges each file in a folder
    that may be one of theirs. Whatever cannot be examined or deleted is left.
    """
    with suppress(OSError):
        for folder in list(parent.iterdir()):
            with suppress(OSError), ExitStack() as held:
                is_scratch = folder.name.startswith(PREFIX) or _is_old_scratch(folder, is_ours)
                if is_scratch and _lock(folder, held):
                    shutil.rmtree(folder)
                    log.info("deleted %s, which a stopped command left behind", folder)


def _is_old_scratch(folder: Path, is_ours: Callable[[Path], bool]) -> bool:
    if not _OLD_NAME.fullmatch(folder.name) or folder.is_symlink():
        return False
    contents = list(folder.iterdir())
    return bool(contents) and all(
        _is_old_scratch(each, is_ours) if each.is_dir() else each.is_file() and is_ours(each)
        for each in contents
    )


def _lock(folder: Path, held: ExitStack) -> bool:
    """Returns whether the folder is still there, and no other command was using it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError):
        return False
    return folder.exists()
