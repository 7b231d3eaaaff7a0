import os
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_most: float | None = None

    @property
    def is_met(self):
        return self.at_most is None or self.value <= self.at_most

    def __str__(self):
        target = (
            f" (at most {self.at_most:g}{'' if self.is_met else ': MISSED'})"
            if self.at_most is not None
            else ""
        )
        return f"{self.name}: {round(self.value, 3):,}{target}"


def seconds_for(work, clock=time.perf_counter):
    started = clock()
    work()
    return clock() - started


def megabytes(pid="self", field="VmRSS"):
    line = next(
        line
        for line in Path(f"/proc/{pid}/status").read_text().splitlines()
        if line.startswith(field)
    )
    return int(line.split()[1]) * 1024 / 10**6


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
