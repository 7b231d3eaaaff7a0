"""Signs a table's messages, and checks them."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from zotak_pi.errors import ZotakError
from zotak_pi.feed.keys import (
    Keyring,
    Keys,
    RetiredKey,
    decode,
    encode,
    keyid_of,
    keyring_of,
    keys_line,
    parse_keys,
)
from zotak_pi.feed.messages import Event, Signed, digest
from zotak_pi.feed.topics import source_of
from zotak_pi.files import read_text

LARGEST_MESSAGE_BYTES = 64 * 1024

Message = TypeVar("Message", bound=Signed)


class BadMessageError(ZotakError):
    pass


class DisownedError(BadMessageError):
    """It lies beyond the limits of a retired key."""


class Signer:
    def __init__(self, table: str, private_key: bytes, *, simulated: bool) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(private_key)
        self.table = table
        self.public_key = self._key.public_key()
        self.keyid = keyid_of(self.public_key)
        self._common = {"source": source_of(table), "simulated": simulated, "keyid": self.keyid}

    @property
    def keys_line(self) -> str:
        return keys_line(self.table, self.public_key)

    def sign(self, fields: dict[str, Any]) -> bytes:
        message: dict[str, Any] = fields | self._common
        message["signature"] = encode(self._key.sign(_own_canonical(message)))
        return _own_canonical(message)


@dataclass(frozen=True)
class Verified(Generic[Message]):
    message: Message
    fields: dict[str, Any]
    retired_key: RetiredKey | None = None
    """If such a key signed it, a thief may have."""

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
        _key_for(message, keyring := keyring_of(keys, table)).verify(
            decode(message.signature), rfc8785.dumps(unsigned)
        )
        if isinstance(message, Event):
            _ = message.payload
    except InvalidSignature:
        raise BadMessageError(
            "its signature does not match the table's key in the keys file"
        ) from None
    except (ValueError, RecursionError):
        raise BadMessageError("it is not a well-formed message") from None
    if message.source != source_of(table):
        raise BadMessageError("it was signed for another table")
    verified = Verified(message, fields, retired := keyring.retired.get(message.keyid))
    is_last = retired and retired.ends[message.epoch].sequence == message.number
    if retired and is_last and not verified.hash.startswith(retired.ends[message.epoch].hash):
        raise BadMessageError("it is not the event with which its key was retired")
    return verified


def read_keys(path: Path) -> Keys:
    """Read a keys file: the lines that `zotak key` printed for each table."""
    return parse_keys(read_text(path), str(path))


def _key_for(message: Signed, keyring: Keyring) -> Ed25519PublicKey:
    if not (retired := keyring.retired.get(message.keyid)):
        if not keyring.current:
            raise InvalidSignature
        return keyring.current
    end = retired.ends.get(message.epoch)
    if not isinstance(message, Event) or not end or message.number > end.sequence:
        raise DisownedError("its key was retired before it was signed")
    return retired.key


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
