"""Generate the training scenes, and train the four networks on them: `python -m models.train`."""

import argparse
import itertools
import multiprocessing
import pickle
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from models.generator.materials import Materials, load_materials
from models.generator.scenes import Scene, draw_close_up, draw_scene
from models.generator.subjects import mismatched
from models.inheritance import inherit
from models.lessons import LESSONS, Lesson

WEIGHTS = Path(__file__).parents[1] / "zotak_pi/vision/weights"
CORES = 2
BATCH = 64
SCENES_A_SHARD = 1000
STEPS_A_CHECKPOINT = 500
CLOSE_UPS = ".close-ups"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(LESSONS), help="default: all four")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shards", type=int, default=90, help="thousands of scenes")
    parser.add_argument("--effort", type=float, default=1, help="scales the number of steps")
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
    shards = [options.work / f"{options.seed}-{at}.pickle" for at in range(options.shards)]
    close_ups = [shard.with_suffix(CLOSE_UPS) for shard in shards[::4]]
    with multiprocessing.Pool(CORES, _use_one_core) as pool:
        if missing := [shard for shard in shards + close_ups if not shard.exists()]:
            pool.map(partial(_generate, load_materials()), missing)
        pool.map(partial(_train, shards + close_ups, options), options.networks, chunksize=1)


def _use_one_core() -> None:
    # Networks this small train faster side by side than one at a time on every core.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def _generate(materials: Materials, shard: Path) -> None:
    rng = Random(shard.name if shard.suffix == CLOSE_UPS else shard.stem)
    draw = _close_ups if shard.suffix == CLOSE_UPS else _scenes
    _save(shard, list(draw(rng, materials)))


def _scenes(rng: Random, materials: Materials) -> Iterator[Scene]:
    for count in rng.choices([0, 1, 2, 3], [11, 58, 28, 3], k=SCENES_A_SHARD):
        subjects = [mismatched(rng) for _ in range(count)]
        cut_off = count == 1 and rng.random() < 0.04
        yield draw_scene(rng, materials, subjects, cut_off=cut_off)


def _close_ups(rng: Random, materials: Materials) -> Iterator[Scene]:
    for _ in range(SCENES_A_SHARD):
        subject = mismatched(rng)
        if not subject.is_back and rng.random() < 0.18:
            subject = replace(subject, rank="Q")
        under = [mismatched(rng)] if rng.random() < 0.45 else []
        yield draw_close_up(rng, materials, [subject, *under])


def _save(path: Path, contents: object) -> None:
    """Write a file whole or not at all, since a run may be stopped at any moment."""
    partial_file = path.with_suffix(".partial")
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


def _train(shards: list[Path], options: argparse.Namespace, name: str) -> None:
    torch.manual_seed(options.seed)
    lesson, started = LESSONS[name], time.monotonic()
    scenes: list[Scene] = []
    for shard in shards:
        if showings := lesson.close_ups if shard.suffix == CLOSE_UPS else 1:
            scenes += pickle.loads(shard.read_bytes()) * showings
    example = next(_batches(Random(options.seed), lesson, scenes))[0]
    network = lesson.network().to(memory_format=torch.channels_last)
    if options.start:
        inherit(network, options.start / f"{name}.onnx", example)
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
            optimiser.param_groups[0]["lr"] = _learning_rate((step + 0.5) / steps)
            loss = lesson.loss(network(cuts), targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        _save(checkpoint, (last, network.state_dict(), optimiser.state_dict()))
        mean, seconds = np.mean(losses), time.monotonic() - started
        print(f"{name}: step {last} of {steps}, loss {mean:.3f}, {seconds:.0f} s", flush=True)
    exported = options.out / f"{name}.onnx"
    torch.onnx.export(network.eval(), (example[:1].contiguous(),), exported, dynamo=False)


def _learning_rate(progress: float) -> float:
    """It rises briefly, and then falls to nothing."""
    return 4e-3 * min(progress / 0.03, 1 - progress)


if __name__ == "__main__":
    main()
