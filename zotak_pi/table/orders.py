"""What a supervisor can tell the table to do, as it arrives from a page or a command."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Action, Ruling
from zotak_pi.game.results import Outcome
from zotak_pi.table.recorder import Recorder

LONGEST_REASON = 500


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    action: Action | Literal["correct"]
    hand: Annotated[str, Field(max_length=64)] | None
    reason: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_REASON)
    ]
    burns: tuple[Annotated[Card, BeforeValidator(lambda name: Card.parse(str(name)))], ...] = ()
    outcome: Outcome = Outcome.RESOLVED
    """For a correction."""

    def carry_out(self, recorder: Recorder, supervisor: str) -> None:
        if isinstance(self.action, Action):
            recorder.play(Ruling(self.action, self.hand, supervisor, self.reason, self.burns))
        else:
            recorder.correct(self.hand or "", self.outcome, self.burns, supervisor, self.reason)
