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
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import DECK
from zotak_pi.game.places import BOXES
from zotak_pi.sim.dealer import Dealer
from zotak_pi.sim.mosquitto import Mosquitto
from zotak_pi.sim.stage import Stage, StagedBoard, StagedBridge, uid_of
from zotak_pi.sim.staging import Staging

SUPERVISOR = "demo"


@dataclass(frozen=True)
class Venue:
    """What a demo's tables share."""

    folder: Path
    broker_url: str
    secret: str


@dataclass(frozen=True)
class Demo:
    daemon: Daemon
    dealer: Dealer
    stage: Stage
    board: StagedBoard
    config: Config
    secret: str


@contextmanager
def demo_venue() -> Iterator[Venue]:
    with TemporaryDirectory(prefix="zotak-demo-") as name, Mosquitto(Path(name)) as broker:
        yield Venue(Path(name), broker.url, secrets.token_hex(4))


@contextmanager
def demo_table(
    venue: Venue, table: str, port: int, *, rfid: bool = False, has_board: bool = True
) -> Iterator[Demo]:
    """Runs the table on a thread of its own. Nobody deals until `Demo.dealer` is told to."""
    with ExitStack() as opened:
        (state := venue.folder / table).mkdir()
        set_account(state, SUPERVISOR, venue.secret)
        sensors: dict[str, Any] = {box: {"kind": "staged"} for box in BOXES}
        bridge = None
        if rfid:
            bridge = opened.enter_context(StagedBridge(line := venue.folder / f"{table}-bridge"))
            sensors = {
                box: {"kind": "bridge", "port": line, "antenna": antenna}
                for antenna, box in enumerate(BOXES)
            }
            with editing_decks(state) as decks:
                for card in DECK:
                    decks.enrol("demo", card, uid_of(card))
        config = Config.model_validate(
            {
                "table": table,
                "state": state,
                "simulated": True,
                "broker": {"url": venue.broker_url},
                "gpio": {"driver": "mock"},
                "console": {"port": port},
                "limits": {"minimum": 100, "maximum": 5000, "currency": "GBP"},
                "board": {"kind": "staged"} if has_board else None,
            }
            | sensors
        )
        staging = Staging(config, bridge)
        daemon = opened.enter_context(Daemon(config, staging.source_for))
        if fault := daemon.hosts[0].fault:
            raise ZotakError(fault)
        dealer = staging.hand_to_dealer(daemon)
        loop = threading.Thread(target=daemon.run, name="table")
        loop.start()
        opened.callback(loop.join)
        opened.callback(daemon.stopping.set)
        yield Demo(daemon, dealer, staging.stage, staging.board, config, venue.secret)
