"""Supervisors' accounts."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from zotak_pi import files
from zotak_pi.errors import ZotakError

FILE_NAME = "accounts.json"
SHORTEST_SECRET, LONGEST_SECRET = 8, 200


class Account(BaseModel):
    name: str
    salt: str = Field(repr=False)
    scrypt: str = Field(repr=False)

    def accepts(self, secret: str) -> bool:
        return hmac.compare_digest(self.scrypt, _hash(secret, self.salt))


NOBODY = Account(name="", salt="00", scrypt="")
"""Checked in place of an unknown name, so that the answer takes as long."""


class Accounts(BaseModel):
    version: Literal[1] = 1
    supervisors: dict[str, Account] = {}


def find_account(state: Path, name: str) -> Account | None:
    return files.load_or_new(state / FILE_NAME, Accounts).supervisors.get(_key(name))


def account_names(state: Path) -> list[str]:
    return sorted(
        each.name for each in files.load_or_new(state / FILE_NAME, Accounts).supervisors.values()
    )


def set_account(state: Path, name: str, secret: str) -> None:
    if not re.fullmatch(r"\w[\w .'@-]{0,39}", name := unicodedata.normalize("NFC", name.strip())):
        raise ZotakError("a name is up to 40 letters, digits, spaces and the marks . ' @ -")
    if not SHORTEST_SECRET <= len(secret) <= LONGEST_SECRET:
        raise ZotakError(f"a secret needs {SHORTEST_SECRET} to {LONGEST_SECRET} characters")
    salt = secrets.token_hex(16)
    with files.editing(state / FILE_NAME, Accounts) as accounts:
        accounts.supervisors[_key(name)] = Account(name=name, salt=salt, scrypt=_hash(secret, salt))


def remove_account(state: Path, name: str) -> None:
    with files.editing(state / FILE_NAME, Accounts) as accounts:
        if not accounts.supervisors.pop(_key(name), None):
            raise ZotakError(f"no supervisor is named {name!r}: `zotak supervisor list` shows them")


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _hash(secret: str, salt: str) -> str:
    typed = unicodedata.normalize("NFC", secret).encode(errors="replace")
    # 16 MB of memory a guess, which is as much as a Pi can spare during a hand.
    return hashlib.scrypt(typed, salt=bytes.fromhex(salt), n=2**14, r=8, p=5).hex()
