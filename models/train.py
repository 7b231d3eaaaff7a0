"""Generate the training scenes, and train the networks on them: `python -m models.train`."""

import argparse
import itertools
import multiprocessing
import pickle
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from models.export import export
from models.generator.materials import Materials, load_materials
from models.generator.scenes import Scene
from models.inheritance import inherit
from models.lessons import LESSONS, Lesson
from models.shards import KINDS, SCENES_A_SHARD

WEIGHTS = Path(__file__).parents[1] / "zotak_pi/vision/weights"
CORES = 2
BATCH = 64
FASTEST_RATE = 4e-3
STEPS_A_CHECKPOINT = 500
BATCHES_TO_EXPORT = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(LESSONS), help="default: all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=float, default=1, help="scales the scenes and the steps")
    parser.add_argument("--start", type=Path, help="a folder of weights to start from")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/training"),
        help="keeps scenes and checkpoints, from which a run resumes; delete it to start again",
    )
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()

    for folder in (options.work, options.out):
        folder.mkdir(parents=True, exist_ok=True)
    kinds = {kind for name in options.networks for kind in LESSONS[name].showings}
    shards = [shard for kind in sorted(kinds) for shard in _shards(options, kind)]
    with multiprocessing.Pool(CORES, _use_one_core) as pool:
        if missing := [shard for shard in shards if not shard.exists()]:
            pool.map(partial(_generate, load_materials()), missing)
        pool.map(partial(_train, options), options.networks, chunksize=1)


def _use_one_core() -> None:
    # Networks this small train faster side by side than one at a time on every core.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def _shards(options: argparse.Namespace, kind: str) -> list[Path]:
    count = max(round(KINDS[kind][1] * options.effort), 1)
    return [options.work / f"{options.seed}-{at}.{kind}" for at in range(count)]


def _generate(materials: Materials, shard: Path) -> None:
    draw, _ = KINDS[shard.suffix.lstrip(".")]
    _save(shard, list(itertools.islice(draw(Random(shard.name), materials), SCENES_A_SHARD)))


def _save(path: Path, contents: object) -> None:
    """Write a file whole or not at all, since a run may be stopped at any moment."""
    partial_file = path.with_name(f"{path.name}.partial")
    partial_file.write_bytes(pickle.dumps(contents))
    partial_file.replace(path)


def _batches(rng: Random, lesson: Lesson, scenes: list[Scene]) -> Iterator[tuple[Tensor, Tensor]]:
    passes = (rng.sample(scenes, len(scenes)) for _ in itertools.count())
    examples = (
        example
        for shuffled in passes
        for scene in shuffled
        for example in lesson.examples(rng, scene)
    )
    while True:
        # Examples of one scene are alike, so they are dealt out to different batches.
        block = list(itertools.islice(examples, 2 * BATCH))
        for part in (block[::2], block[1::2]):
            cuts, targets = (torch.from_numpy(np.stack(each)) for each in zip(*part, strict=True))
            yield cuts.permute(0, 3, 1, 2), targets.float()


def _train(options: argparse.Namespace, name: str) -> None:
    torch.manual_seed(options.seed)
    lesson, started = LESSONS[name], time.monotonic()
    scenes: list[Scene] = []
    for kind, showings in lesson.showings.items():
        for shard in _shards(options, kind):
            scenes += pickle.loads(shard.read_bytes()) * showings
    example = next(_batches(Random(options.seed), lesson, scenes))[0]
    network = lesson.network().to(memory_format=torch.channels_last)
    fastest = FASTEST_RATE
    if options.start and (start := options.start / f"{name}.onnx").exists():
        inherit(network, start, example)
        fastest /= 2  # so that it keeps what it knows
    steps = round(lesson.steps * options.effort)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    checkpoint, done = options.work / f"{options.seed}-{name}.checkpoint", 0
    if checkpoint.exists():
        done, weights, momentum = pickle.loads(checkpoint.read_bytes())
        network.load_state_dict(weights)
        optimiser.load_state_dict(momentum)

    for first in range(done, steps, STEPS_A_CHECKPOINT):
        # Each stretch has its own seed, so a resumed run sees what an unbroken one would.
        batches = _batches(Random(f"{options.seed}-{name}-{first}"), lesson, scenes)
        last, losses = min(first + STEPS_A_CHECKPOINT, steps), []
        for step, (cuts, targets) in zip(range(first, last), batches, strict=False):
            optimiser.param_groups[0]["lr"] = fastest * _pace((step + 0.5) / steps)
            loss = lesson.loss(network(cuts), targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        _save(checkpoint, (last, network.state_dict(), optimiser.state_dict()))
        mean, seconds = np.mean(losses), time.monotonic() - started
        print(f"{name}: step {last} of {steps}, loss {mean:.3f}, {seconds:.0f} s", flush=True)
    batches = _batches(Random(options.seed), lesson, scenes)
    examples = [cuts for cuts, _ in itertools.islice(batches, BATCHES_TO_EXPORT)]
    export(network, options.out / f"{name}.onnx", examples, any_size=lesson.takes_any_size)


def _pace(progress: float) -> float:
    """The learning rate rises briefly, and then falls to nothing."""
    return min(progress / 0.03, 1 - progress)


if __name__ == "__main__":
    main()
