"""Signs a table's messages, and checks them."""

import base64
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from zotak_pi.errors import ZotakError
from zotak_pi.feed.messages import Event, Signed, digest
from zotak_pi.feed.topics import check_table_id, source_of
from zotak_pi.files import read_text

LARGEST_MESSAGE_BYTES = 64 * 1024

Keys: TypeAlias = dict[str, Ed25519PublicKey]
"""Each table's public key, by the table's id."""

Message = TypeVar("Message", bound=Signed)


class BadMessageError(ZotakError):
    pass


class Signer:
    def __init__(self, table: str, private_key: bytes, *, simulated: bool) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(private_key)
        self.table = table
        self.public_key = self._key.public_key()
        self.keyid = digest(self.public_key.public_bytes_raw())[:16]
        self._common = {"source": source_of(table), "simulated": simulated, "keyid": self.keyid}

    def has_signed(self, event: bytes) -> bool:
        """Whether one of the table's own stored events bears this table's id, kind and key."""
        fields: dict[str, Any] = json.loads(event)
        return self._common.items() <= fields.items()

    @property
    def keys_line(self) -> str:
        return f"{self.table} {_encode(self.public_key.public_bytes_raw())}"

    def sign(self, fields: dict[str, Any]) -> bytes:
        message: dict[str, Any] = fields | self._common
        message["signature"] = _encode(self._key.sign(_own_canonical(message)))
        return _own_canonical(message)


@dataclass(frozen=True)
class Verified(Generic[Message]):
    message: Message
    fields: dict[str, Any]

    @cached_property
    def canonical(self) -> bytes:
        """The bytes that the table sent, however they were spaced or ordered on the way."""
        return rfc8785.dumps(self.fields)

    @cached_property
    def hash(self) -> str:
        return digest(self.canonical)


def verify(content: bytes, kind: type[Message], table: str, keys: Keys) -> Verified[Message]:
    """Check that this is a well-formed message of this table. Raises `BadMessageError`."""
    if table not in keys:
        raise BadMessageError("its table is not in the keys file")
    if len(content) > LARGEST_MESSAGE_BYTES:
        raise BadMessageError("it is larger than any that a table sends")
    try:
        fields = json.loads(content, object_pairs_hook=_without_repeats)
        message = kind.model_validate(fields)
        unsigned = {name: value for name, value in fields.items() if name != "signature"}
        keys[table].verify(_decode(message.signature), rfc8785.dumps(unsigned))
        if isinstance(message, Event):
            _ = message.payload
    except InvalidSignature:
        raise BadMessageError("its signature does not match the table's key") from None
    except (ValueError, RecursionError):
        raise BadMessageError("it is not a well-formed message") from None
    if message.source != source_of(table):
        raise BadMessageError("it was signed for another table")
    return Verified(message, fields)


def read_keys(path: Path) -> Keys:
    """Read a keys file: on each line, what `zotak key` printed for one table."""
    keys: Keys = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if not (words := line.partition("#")[0].split()):
            continue
        try:
            table, text = words
            key = Ed25519PublicKey.from_public_bytes(_decode(text.rstrip("=")))
            check_table_id(table)
        except ValueError:
            advice = "expected a table's id and its key, as `zotak key` prints them"
            raise ZotakError(f"{path}, line {number}: {advice}") from None
        if keys.setdefault(table, key) != key:
            raise ZotakError(f"{path}, line {number}: {table} already has another key: keep one")
    if not keys:
        raise ZotakError(f"{path} lists no table: add the line that `zotak key` prints")
    return keys


def _own_canonical(message: dict[str, Any]) -> bytes:
    """Our own messages have ASCII names and no floats, so this form is RFC 8785's.

    It takes a sixth of the library's time, and every event is put in this form twice.
    """
    return json.dumps(message, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Parsers disagree on which of two values wins, so one could be signed and the other read.
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("a name is repeated")
    return fields


def _encode(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


def _decode(text: str) -> bytes:
    # A second spelling of one signature would give one event two hashes, and look like a fork.
    if _encode(raw := base64.urlsafe_b64decode(text + "==")) != text:
        raise ValueError("not canonical base64url")
    return raw
