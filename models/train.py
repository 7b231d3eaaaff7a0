"""Generate the training scenes, and train the four networks on them: `python -m models.train`."""

import argparse
import itertools
import multiprocessing
import pickle
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch
from torch import Tensor

from models.generator.materials import Materials, load_materials
from models.generator.scenes import Scene, draw_scene
from models.generator.subjects import mismatched
from models.lessons import LESSONS, Lesson

WEIGHTS = Path(__file__).parents[1] / "zotak_pi/vision/weights"
CORES = 2
BATCH = 64
SCENES_A_SHARD = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(LESSONS), help="default: all four")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shards", type=int, default=84, help="thousands of scenes")
    parser.add_argument("--effort", type=float, default=1, help="scales the number of steps")
    parser.add_argument("--scenes", type=Path, help="a folder that keeps the scenes between runs")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()

    with TemporaryDirectory() as scratch, multiprocessing.Pool(CORES, _use_one_core) as pool:
        folder = options.scenes or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        shards = [folder / f"{options.seed}-{at}.pickle" for at in range(options.shards)]
        if missing := [shard for shard in shards if not shard.exists()]:
            pool.map(partial(_generate, load_materials()), missing)
        train = partial(_train, shards, options.seed, options.effort, options.out)
        pool.map(train, options.networks, chunksize=1)


def _use_one_core() -> None:
    # Networks this small train faster side by side than one at a time on every core.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def _generate(materials: Materials, shard: Path) -> None:
    rng = Random(shard.stem)
    counts = rng.choices([0, 1, 2, 3], [8, 69, 20, 3], k=SCENES_A_SHARD)
    scenes = [draw_scene(rng, materials, [mismatched(rng) for _ in range(n)]) for n in counts]
    shard.write_bytes(pickle.dumps(scenes))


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


def _train(shards: list[Path], seed: int, effort: float, out: Path, name: str) -> None:
    torch.manual_seed(seed)
    lesson, started = LESSONS[name], time.monotonic()
    scenes = [scene for shard in shards for scene in pickle.loads(shard.read_bytes())]
    batches = _batches(Random(f"{seed}-{name}"), lesson, scenes)
    network = lesson.network().to(memory_format=torch.channels_last)
    steps = round(lesson.steps * effort)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, max_lr=5e-3, total_steps=steps, pct_start=0.08, anneal_strategy="linear"
    )
    losses = []
    for step, (cuts, targets) in enumerate(itertools.islice(batches, steps), start=1):
        loss = lesson.loss(network(cuts), targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 0 or step == steps:
            mean, seconds = np.mean(losses[-250:]), time.monotonic() - started
            print(f"{name}: step {step} of {steps}, loss {mean:.3f}, {seconds:.0f} s", flush=True)
    example = next(batches)[0][:1].contiguous()
    torch.onnx.export(network.eval(), (example,), out / f"{name}.onnx", dynamo=False)


if __name__ == "__main__":
    main()
