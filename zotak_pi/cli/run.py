"""`zotak run`."""

import ctypes
import logging
import platform
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from zotak_pi.cli.options import DEFAULT_CONFIG, ConfigFile, stop_on_signals
from zotak_pi.config.loading import load_config
from zotak_pi.config.model import Config
from zotak_pi.daemon.service import Daemon
from zotak_pi.table.sensors import frame_source

if TYPE_CHECKING:
    from zotak_pi.sim.staging import Staging

M_ARENA_MAX = -8

app = Typer()


@app.command()
def run(
    config: ConfigFile = DEFAULT_CONFIG,
    screens_port: Annotated[
        int | None,
        Option(
            min=1, max=65535, help="Also serve the pages here on loopback, for the Pi's screens."
        ),
    ] = None,
) -> None:
    """Run a table, until SIGTERM or Ctrl-C."""
    _share_one_heap()
    configuration = load_config(config)
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("zotak_pi").setLevel(configuration.log_level.upper())
    staging = _staging(configuration) if configuration.is_staged else None
    daemon = Daemon(configuration, staging.source_for if staging else frame_source, screens_port)
    stop_on_signals(daemon.stopping)
    with daemon:
        if staging:
            staging.hand_to_dealer(daemon)
        daemon.run()


def _share_one_heap() -> None:
    """Otherwise glibc keeps spare memory for each thread, some 15 MB in all."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _staging(config: Config) -> "Staging":
    """Only a simulated table can be staged, so a real one loads no stand-in."""
    from zotak_pi.sim.staging import Staging

    return Staging(config)
