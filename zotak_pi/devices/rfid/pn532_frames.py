"""The PN532's serial framing."""

from collections.abc import Iterator

START = b"\x00\xff"
ACK = b"\x00\x00\xff\x00\xff\x00"
TO_CHIP, FROM_CHIP = b"\xd4", b"\xd5"
REJECTED = b"\x7f"


def frame(content: bytes) -> bytes:
    """Frame a direction byte and what follows it."""
    header = bytes([0, *START, len(content), -len(content) & 0xFF])
    return header + content + bytes([-sum(content) & 0xFF, 0])


class FrameParser:
    def __init__(self) -> None:
        self._buffer = b""

    def feed(self, received: bytes) -> Iterator[bytes]:
        """Yield the content of each frame that is now whole. An ACK's is empty. Junk is skipped."""
        self._buffer += received
        while (start := self._buffer.find(START)) >= 0:
            buffer = self._buffer = self._buffer[start:]
            if len(buffer) < 4:
                return
            length, check = buffer[2:4]
            if (length, check) == (0, 0xFF):
                self._buffer = buffer[4:]
                yield b""
            elif not length or (length + check) & 0xFF:
                self._buffer = buffer[1:]
            elif len(buffer) < 5 + length:
                return
            elif sum(buffer[4 : 5 + length]) & 0xFF:
                self._buffer = buffer[1:]
            else:
                self._buffer = buffer[5 + length :]
                yield buffer[4 : 4 + length]
        self._buffer = self._buffer[-1:]
