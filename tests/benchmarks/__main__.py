"""Runs the benchmarks that are named, or else all: `make benchmarks ARGS="speed rfid"`."""

import sys
from importlib import import_module

NAMES = (
    "photographs pictures distractions decks learnt misreads boxes calibrated secrecy unread clips "
    "boards board_clips speed folders daemon replay videos latency fleet catch_up room reports "
    "journal growth maintenance backup rfid simulation kills postgres habits slips board_slips "
    "shoe_slips floor screens"
)

results = []
for name in sys.argv[1:] or NAMES.split():
    if name not in NAMES.split():
        sys.exit(f"choose from: {NAMES}")
    for figure in import_module(f"tests.benchmarks.{name}").measure():
        print(f"{name:13}{figure}", flush=True)
        results.append(figure.is_met)
sys.exit(not all(results))
