"""Go from a seed to the recogniser's networks and every fitted number: `make train`."""

import argparse
import hashlib
import shutil
from collections.abc import Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from math import ceil
from pathlib import Path

import cv2
import torch

from models import shards
from models.fitting import HELD_OUT, fit
from models.generator.materials import load_materials
from models.tasks import TASKS
from models.training import train
from zotak_pi.vision.networks import DECISIONS_FILE, FILES, WEIGHTS, model_digest


@dataclass(frozen=True)
class Run:
    seed: int
    effort: float
    work: Path

    @property
    def folder(self) -> Path:
        """The folder for this run's checkpoints and networks."""
        return self.work / f"seed-{self.seed}-effort-{self.effort:g}"

    def shards_of(self, kind: str) -> list[Path]:
        count = ceil(shards.KINDS[kind][1] * self.effort)
        return [self.work / f"{self.seed}-{at}.{kind}" for at in range(count)]

    def held_out_shards_of(self, kind: str) -> list[Path]:
        count = ceil(HELD_OUT[kind] * self.effort)
        return [self.work / f"{self.seed}-held-out-{at}.{kind}" for at in range(count)]

    def network(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    def train(self, name: str) -> None:
        task = replace(TASKS[name], steps=ceil(TASKS[name].steps * self.effort))
        scenes = [
            scene
            for kind, weight in task.mix.items()
            for shard in self.shards_of(kind)
            for scene in shards.load(shard) * weight
        ]
        train(task, scenes, self.seed, self.network(name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=float, default=1, help="scales the scenes and the steps")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/training"),
        help="keeps scenes and checkpoints, from which a run resumes; delete it to start again",
    )
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the shipped weights")
    parser.add_argument(
        "--reuse", action="store_true", help="resume even though the training code has changed"
    )
    options = parser.parse_args()
    _claim(options.work, reuse=options.reuse)
    run = Run(options.seed, options.effort, options.work)
    run.folder.mkdir(parents=True, exist_ok=True)

    # Networks this small train faster side by side than one at a time on every core.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    untrained = [name for name in TASKS if not run.network(name).exists()]
    kinds = {kind for name in untrained for kind in TASKS[name].mix}
    held_out = {kind: run.held_out_shards_of(kind) for kind in HELD_OUT}
    with ProcessPoolExecutor() as pool:
        _generate(pool, chain(*map(run.shards_of, sorted(kinds))), held_out=False)
        list(pool.map(run.train, untrained))
        _generate(pool, chain(*held_out.values()), held_out=True)
    decisions = fit(run.folder, held_out)
    (run.folder / DECISIONS_FILE).write_text(decisions.model_dump_json(indent=2) + "\n")

    options.out.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        shutil.copy(run.folder / name, options.out)
    print(f"The digest of {options.out} is {model_digest(options.out)}")


def _claim(work: Path, *, reuse: bool) -> None:
    """Record which code works in this folder, and refuse to resume what other code began."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    record = work / "code.sha256"
    is_ours = record.exists() and record.read_text() == digest
    if any(work.glob("*")) and not (is_ours or reuse):
        raise SystemExit(
            f"{work} holds files that this version of the training code did not write. Give --work "
            "an empty folder to start from nothing, or add --reuse to resume from those files."
        )
    work.mkdir(parents=True, exist_ok=True)
    record.write_text(digest)


def _generate(pool: Executor, wanted: Iterable[Path], *, held_out: bool) -> None:
    if missing := [shard for shard in wanted if not shard.exists()]:
        list(pool.map(partial(shards.generate, load_materials(held_out=held_out)), missing))


if __name__ == "__main__":
    main()
