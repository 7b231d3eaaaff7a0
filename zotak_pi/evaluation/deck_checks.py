"""Enrols a deck, and proves that each of its cards reads, as they are laid on the bench."""

from collections import Counter
from pathlib import Path

from zotak_pi.devices.rfid.decks import editing_decks, load_decks
from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.bench import Sample
from zotak_pi.game.cards import DECK, Card


class WrongCardError(ZotakError):
    """What was laid is no use, but the next card may be."""


def enrol_card(state: Path, name: str, card: Card, sample: Sample) -> None:
    if sample.card:
        raise ZotakError("box 2 has a camera, which needs no enrolment: use `zotak deck check`")
    uid = _only_tag(sample)
    try:
        with editing_decks(state) as decks:
            decks.enrol(name, card, uid)
    except ZotakError as error:
        raise WrongCardError(str(error)) from None


class DeckCheck:
    def __init__(self, state: Path, name: str | None) -> None:
        """Tags are checked against the named deck. A camera needs no name."""
        self._name = name
        self._tags = load_decks(state).named(name).tags if name else {}
        self._strangers = 0
        self.seen: Counter[str] = Counter()

    @property
    def has_seen_all(self) -> bool:
        return len(self.seen) == len(DECK)

    def take(self, sample: Sample) -> str:
        """The card that was laid."""
        if sample.uids and not self._name:
            raise ZotakError("tags are checked against a deck: give its name")
        if not (card := sample.card or self._tags.get(_only_tag(sample))):
            self._strangers += 1
            raise WrongCardError(f"that card is not from deck {self._name}")
        self.seen[card] += 1
        return card

    def conclude(self) -> None:
        problems = {
            "not read": " ".join(str(card) for card in DECK if str(card) not in self.seen),
            "read more than once": " ".join(card for card, count in self.seen.items() if count > 1),
            "cards from elsewhere": self._strangers,
        }
        if found := [f"{problem}: {which}" for problem, which in problems.items() if which]:
            raise ZotakError(f"do not use this deck until it passes ({'; '.join(found)})")


def _only_tag(sample: Sample) -> str:
    if len(sample.uids) > 1:
        raise WrongCardError("there is more than one card: lift them all")
    return sample.uids[0]
