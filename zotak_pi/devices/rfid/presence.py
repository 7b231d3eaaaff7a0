"""Decides which tags lie on an antenna, from scans that miss some and overhear others."""

from collections import deque

READS_TO_ARRIVE, SCANS_TO_ARRIVE = 3, 12
REMEMBERED_SCANS = 20


class Presence:
    """A tag arrives when heard in three of twelve scans, and leaves when missed in twenty."""

    def __init__(self) -> None:
        self._scans: deque[tuple[str, ...]] = deque(maxlen=REMEMBERED_SCANS)
        self._present: list[str] = []

    def hear(self, uids: tuple[str, ...]) -> list[str] | None:
        """The tags that lie there, or None while it is too soon to say."""
        self._scans.append(uids)
        self._present = [uid for uid in self._present if self.reads(uid)]
        self._present += [
            uid
            for uid in uids
            if uid not in self._present and self.reads(uid, SCANS_TO_ARRIVE) >= READS_TO_ARRIVE
        ]
        is_too_soon = not self._present and len(self._scans) < SCANS_TO_ARRIVE
        # One card quickly swapped for another is not two cards.
        is_changing = len(self._present) > 1 and any(
            self.reads(uid) < 2 or not self._overlap(uid) for uid in self._present
        )
        return None if is_too_soon or is_changing else list(self._present)

    def reads(self, uid: str, scans: int = REMEMBERED_SCANS) -> int:
        return sum(uid in scan for scan in list(self._scans)[-scans:])

    def _overlap(self, uid: str) -> bool:
        """Whether the tag has been heard since every other one first was."""
        heard = {
            each: [at for at, scan in enumerate(self._scans) if each in scan]
            for each in self._present
        }
        return all(heard[uid][-1] >= times[0] for times in heard.values())
