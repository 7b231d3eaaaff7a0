"""What the lamps say about the table."""

from zotak_pi.devices.gpio import Lamp
from zotak_pi.game.inputs import Sight
from zotak_pi.game.phases import DEALT, Phase
from zotak_pi.table.view import View

BLINK_SECONDS = 0.4


def lit_lamps(view: View, seconds: float) -> set[Lamp]:
    blink = int(seconds / BLINK_SECONDS) % 2 == 0
    lit = {
        Lamp.BETTING: view.betting_open,
        Lamp.HAND: view.phase in DEALT or (view.phase is Phase.VOIDED and blink),
        Lamp.ATTENTION: bool(view.holds)
        or (blink and (view.needs_attention or bool(view.refusal))),
    }
    for lamp, box, its_turn in ((Lamp.BOX2, 2, Phase.FLOP), (Lamp.BOX3, 3, Phase.TURN)):
        wants_dealer = view.phase is its_turn or view.boxes[box] is not Sight.EMPTY
        lit[lamp] = box in view.locked or (
            wants_dealer and blink and view.phase is not Phase.CLOSED
        )
    return {lamp for lamp, is_lit in lit.items() if is_lit}
