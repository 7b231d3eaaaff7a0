"""Each part's health for a pit boss: what is affected, whether to deal on, and whom to call."""

from collections.abc import Mapping
from dataclasses import dataclass

from zotak_pi.table.view import View

NAMES = {
    "box2": "Box 2",
    "box3": "Box 3",
    "board": "Board camera",
    "shoe": "Shoe",
    "feed": "Settlement",
    "disk": "Disk",
    "journal": "Records",
    "clock": "Clock",
}
GOOD = {"feed": "connected", "disk": "has room", "clock": "set by the network"}
_BOX_DOWN = (
    "Its burn cannot be read, so no side bets are taken. The poker can go on. Call the technician."
)
TROUBLE = {
    "box2": _BOX_DOWN,
    "box3": _BOX_DOWN,
    "board": "The table cannot see the flop. Deal on, and press Flop. Call the technician.",
    "shoe": "The burns' order is not checked. Deal on, pressing Deal first. Call the technician.",
    "feed": "Results are not reaching settlement, so electronic bets are refused. None is lost: "
    "they are sent later. Deal on, and pay chips from the dealer's screen. Call IT.",
    "disk": "It is nearly full. Finish this hand; no new one will open. Call the technician.",
    "journal": "Nothing can be recorded. Stop the side bet, and leave its cards and wagers where "
    "they lie. Call the technician now.",
    "clock": "The time may be wrong, so electronic bets are refused. Deal on for chips. Call IT.",
}
TWIN = "Another table is using this one's name. Stop the side bet at both. Call IT now."
POOR_PICTURE = (
    "Its picture has gone bad, so burns may need a supervisor. Deal on. Call the technician."
)


@dataclass(frozen=True)
class Health:
    name: str
    is_good: bool
    words: str
    detail: str = ""
    """For whoever is called."""


def health(view: View) -> list[Health]:
    faults = {part: "starting" for part, sensor in view.sensors.items() if sensor != "ok"}
    faults |= {} if view.connected else {"feed": "not connected"}
    faults |= {} if view.clock_synchronised else {"clock": "not synchronised"}
    faults |= view.faults
    if "feed" in faults and view.backlog:
        faults["feed"] += f" ({view.backlog} events are waiting)"
    parts = dict.fromkeys([*view.sensors, *GOOD, *faults])
    return [health_of(part, faults, view.concerns) for part in parts]


def health_of(part: str, faults: Mapping[str, str], concerns: Mapping[str, str]) -> Health:
    name = NAMES.get(part, part)
    if fault := faults.get(part):
        words = TWIN if fault.startswith("duplicate_table") else TROUBLE.get(part)
        return Health(name, False, words or "It has failed. Call the technician.", fault)
    if concern := concerns.get(part):
        return Health(name, False, POOR_PICTURE, concern)
    return Health(name, True, GOOD.get(part, "working"))
