"""What the lamps say about the table."""

from zotak_pi.devices.gpio import Lamp
from zotak_pi.game.phases import DEALT, Phase
from zotak_pi.game.prompts import BoxSign
from zotak_pi.table.view import View

BLINK_SECONDS = 0.4


def lit_lamps(view: View, seconds: float) -> set[Lamp]:
    blink = int(seconds / BLINK_SECONDS) % 2 == 0
    awaits_end = view.phase in (Phase.VOIDED, Phase.SITTING_OUT)
    lit = {
        Lamp.BETTING: view.betting_open,
        Lamp.HAND: view.phase in DEALT or (awaits_end and blink),
        Lamp.ATTENTION: bool(view.holds)
        or (blink and (view.needs_attention or bool(view.refusal))),
    }
    for lamp, sign in zip((Lamp.BOX2, Lamp.BOX3), view.signs.values(), strict=True):
        wants_dealer = sign is not BoxSign.EMPTY and view.phase is not Phase.CLOSED
        lit[lamp] = sign is BoxSign.LAID or (wants_dealer and blink)
    return {lamp for lamp, is_lit in lit.items() if is_lit}
