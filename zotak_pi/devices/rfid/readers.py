"""Opens a reader that no table is using."""

from pathlib import Path

from zotak_pi.devices.rfid import bridge, pn532
from zotak_pi.devices.rfid.scans import Scans
from zotak_pi.errors import ZotakError


def open_reader(pn532_port: Path | None, bridge_port: Path | None) -> Scans:
    if pn532_port and not bridge_port:
        return pn532.scans(pn532_port)
    if bridge_port and not pn532_port:
        return bridge.scans(bridge_port)
    raise ZotakError("name one reader: --pn532 PORT or --bridge PORT")
