"""`zotak run`."""

import logging

from typer import Typer

from zotak_pi.cli.options import DEFAULT_CONFIG, ConfigFile, stop_on_signals
from zotak_pi.config.loading import load_config
from zotak_pi.daemon.service import Daemon

app = Typer()


@app.command()
def run(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Run a table, until SIGTERM or Ctrl-C."""
    configuration = load_config(config)
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("zotak_pi").setLevel(configuration.log_level.upper())
    daemon = Daemon(configuration)
    stop_on_signals(daemon.stopping)
    with daemon:
        daemon.run()
