"""What every sensor offers, whichever places it watches."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from zotak_pi.game.inputs import Report
from zotak_pi.game.places import Place

Reporter: TypeAlias = Callable[[Report], None]
"""Called on the sensor's own thread, once for each change."""


class Sensor(Protocol):
    @property
    def is_running(self) -> bool: ...

    @property
    def concerns(self) -> dict[Place, str]:
        """What to put right in a sensor that still works."""

    def start(self) -> None: ...

    def stop(self) -> None: ...
