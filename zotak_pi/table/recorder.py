"""Plays inputs against the hand, and commits each change before anyone can see it."""

import secrets
from collections.abc import Callable, Sequence

from zotak_pi.clock import Clock, timestamp
from zotak_pi.feed.messages import digest, sequence_text
from zotak_pi.feed.payloads import Payload, PicturesExpired
from zotak_pi.feed.signing import Signer
from zotak_pi.game import records
from zotak_pi.game.cards import Card
from zotak_pi.game.hand import House, advance
from zotak_pi.game.inputs import Button, Input, Seen
from zotak_pi.game.phases import UNDECIDED
from zotak_pi.game.refusals import RefusedError, check_burns, check_correction
from zotak_pi.game.results import Outcome, resolve, return_wagers
from zotak_pi.journal.identity import TableIdentity
from zotak_pi.journal.reader import Evidence, Head
from zotak_pi.journal.snapshot import read_state
from zotak_pi.journal.writer import Change, EventRow, InputRow, Journal
from zotak_pi.table.announcements import announce, correction, standing_result
from zotak_pi.table.settings import Settings


def signer_for(identity: TableIdentity) -> Signer:
    return Signer(identity.table, bytes.fromhex(identity.private_key), simulated=identity.simulated)


def mint() -> str:
    return secrets.token_hex(16)


class Recorder:
    def __init__(
        self,
        journal: Journal,
        settings: Settings,
        clock: Clock,
        committed: Callable[[Change], None],
    ) -> None:
        self._journal, self._settings, self._clock = journal, settings, clock
        self._committed = committed
        self.signer = signer_for(journal.identity)
        self.state = read_state(journal.database)
        self.allows_new_hands = True

    def play(
        self, happened: Input, evidence: Evidence | None = None, notes: Sequence[Payload] = ()
    ) -> None:
        """Play an input, together with any of the table's own events that it brings."""
        settings = self._settings
        house = House(settings.odds, mint, settings.has_shoe, self.allows_new_hands)
        state, reported = advance(self.state, happened, house)
        if state == self.state and not notes:
            return
        change = self._change(notes)
        change.state, change.input = state, self._input_row(happened)
        for record in reported:
            self._append(change, *announce(record, self._journal, settings.limits, change.time))
            if isinstance(record, records.BurnLocked) and evidence:
                change.evidence = (record.hand, record.box, evidence)
            if isinstance(record, records.Decided) and not record.released:
                change.forget_secrets_of = record.hand
        was = self.state.hand
        self._commit(change)
        is_decided = any(isinstance(record, records.Decided) for record in reported)
        if was and is_decided and (was.drawn or (was.burns and change.forget_secrets_of)):
            self._journal.scrub()

    def note(self, payload: Payload) -> None:
        change = self._change([payload])
        if isinstance(payload, PicturesExpired):
            change.expire_pictures_before = timestamp(payload.before)
        self._commit(change)

    def correct(
        self, hand: str, outcome: Outcome, burns: tuple[Card, ...], supervisor: str, reason: str
    ) -> None:
        if not (standing := standing_result(self._journal, hand)):
            raise RefusedError("no hand with that id has a result to correct: check the history")
        check_correction(self.state, hand)
        odds = {square.id: square.odds for square in standing.squares}
        if outcome is Outcome.RESOLVED:
            check_burns(burns)
            result = resolve(burns[0], burns[1], odds)
        elif burns:
            raise RefusedError(f"a {outcome} hand has no burns: leave the cards out")
        else:
            result = return_wagers(outcome, odds)
        change = self._change([])
        self._append(change, hand, correction(standing, result, supervisor, reason))
        self._commit(change)

    def _change(self, notes: Sequence[Payload]) -> Change:
        change = Change(timestamp(self._clock.now()), self._journal.head, self.state)
        for payload in notes:
            self._append(change, None, payload)
        return change

    def _append(self, change: Change, hand: str | None, payload: Payload) -> None:
        head = change.head
        sequence = sequence_text(head.sequence + 1)
        body = self.signer.sign(
            {
                "specversion": "1.0",
                "id": f"{head.epoch}-{sequence}",
                "type": payload.TYPE,
                "time": change.time,
                "subject": hand,
                "epoch": head.epoch,
                "sequence": sequence,
                "previous": head.hash,
                "data": payload.model_dump(mode="json"),
            }
        )
        change.head = head = Head(head.epoch, head.sequence + 1, digest(body), head.position + 1)
        row = EventRow(
            head.position, head.epoch, head.sequence, hand, payload.TYPE, change.time, body
        )
        change.events.append(row)

    def _commit(self, change: Change) -> None:
        self._journal.commit(change)
        self.state = change.state
        self._committed(change)

    def _input_row(self, happened: Input) -> InputRow | None:
        """What the hand's timeline shows. Cards drawn from the shoe are never written there."""
        hand = self.state.hand
        if not hand or self.state.phase not in UNDECIDED:
            return None
        match happened:
            case Button():
                return InputRow(hand.id, f"pressed {happened}", None)
            case Seen(box, observation):
                card = str(observation.identity.card) if observation.identity else None
                return InputRow(hand.id, f"box {box}: {observation.sight}", card)
        return None
