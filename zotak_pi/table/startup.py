"""The first thing that a table commits each time it starts."""

from zotak_pi.feed.messages import Event
from zotak_pi.feed.payloads import Position
from zotak_pi.game.inputs import Action, Restarted, Ruling
from zotak_pi.game.phases import UNDECIDED
from zotak_pi.journal.writer import Journal
from zotak_pi.table.recorder import Recorder
from zotak_pi.table.settings import Settings


def start_up(journal: Journal, recorder: Recorder, settings: Settings) -> None:
    recorder.play(Restarted(), notes=[settings.started(_end_of_last_epoch(journal))])
    hand = recorder.state.hand
    if hand and recorder.state.phase in UNDECIDED and _is_from_backup(journal, hand.id):
        reason = "the table was restored from a backup made during this hand"
        recorder.play(Ruling(Action.VOID, hand.id, "(restore)", reason))


def _end_of_last_epoch(journal: Journal) -> Position | None:
    if journal.head.sequence or not journal.newest:
        return None
    ((_, body),) = journal.events_after(journal.newest - 1, 1)
    last = Event.model_validate_json(body)
    return Position(epoch=last.epoch, sequence=last.sequence)


def _is_from_backup(journal: Journal, hand: str) -> bool:
    _, opened = journal.events_of(hand)[0]
    return Event.model_validate_json(opened).epoch != journal.head.epoch
