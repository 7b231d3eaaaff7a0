"""Decides which tags lie on an antenna, from scans that miss some and overhear others."""

from collections import deque

WAYS_TO_ARRIVE = ((5, 5), (8, 16))
"""So many reads in so many scans. A tag that is overheard in one scan of twenty does neither."""
READS_TO_SUSPECT = 3
REMEMBERED_SCANS = 20


class Presence:
    """A tag arrives when it is heard steadily, and leaves when it is missed in twenty scans."""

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
            if uid not in self._present
            and any(self.reads(uid, scans) >= reads for reads, scans in WAYS_TO_ARRIVE)
        ]
        is_too_soon = not self._present and (
            len(self._scans) < REMEMBERED_SCANS
            or any(self.reads(uid) >= READS_TO_SUSPECT for scan in self._scans for uid in scan)
        )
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
