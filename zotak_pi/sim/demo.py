"""A whole simulated table: the real daemon, a private broker, and a dealer."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from zotak_pi.config.model import Config
from zotak_pi.console.accounts import set_account
from zotak_pi.daemon.service import Daemon
from zotak_pi.devices.rfid.decks import editing_decks
from zotak_pi.game.cards import DECK
from zotak_pi.game.places import BOXES
from zotak_pi.sim.dealer import Dealer
from zotak_pi.sim.mosquitto import Mosquitto
from zotak_pi.sim.stage import REGIONS, Stage, StagedBoard, StagedBridge, StagedCamera, uid_of

TABLE = SUPERVISOR = "demo"


@dataclass(frozen=True)
class Demo:
    daemon: Daemon
    dealer: Dealer
    stage: Stage
    board: StagedBoard
    config: Config
    secret: str


@contextmanager
def demo_table(port: int, *, rfid: bool = False, has_board: bool = True) -> Iterator[Demo]:
    """Runs the table on a thread of its own. Nobody deals until `Demo.dealer` is told to."""
    with ExitStack() as opened:
        folder = Path(opened.enter_context(TemporaryDirectory(prefix="zotak-demo-")))
        broker = opened.enter_context(Mosquitto(folder))
        (state := folder / "state").mkdir()
        set_account(state, SUPERVISOR, secret := secrets.token_hex(4))
        camera, board = StagedCamera(), StagedBoard()
        stage: Stage = camera
        boxes: dict[str, Any] = {
            box: {"kind": "video", "file": "staged", "region": REGIONS[box]} for box in BOXES
        }
        if rfid:
            stage = opened.enter_context(StagedBridge(folder / "bridge"))
            boxes = {
                box: {"kind": "bridge", "port": folder / "bridge", "antenna": BOXES.index(box)}
                for box in BOXES
            }
            with editing_decks(state) as decks:
                for card in DECK:
                    decks.enrol("demo", card, uid_of(card))
        if has_board:
            boxes["board"] = {"kind": "video", "file": "board"}
        config = Config.model_validate(
            {
                "table": TABLE,
                "state": state,
                "simulated": True,
                "broker": {"url": broker.url},
                "gpio": {"driver": "mock"},
                "console": {"port": port},
                "limits": {"minimum": 100, "maximum": 5000, "currency": "GBP"},
            }
            | boxes
        )
        daemon = opened.enter_context(
            Daemon(config, lambda source: board if source is config.board else camera)
        )
        press = daemon.panel.press_mock_pin
        dealer = Dealer(stage, board if has_board else None, lambda: daemon.table.view, press)
        daemon.api.controls = dealer.controls
        loop = threading.Thread(target=daemon.run, name="table")
        loop.start()
        opened.callback(loop.join)
        opened.callback(daemon.stopping.set)
        yield Demo(daemon, dealer, stage, board, config, secret)
