"""Trains one network. A run that is stopped resumes from its last checkpoint."""

import itertools
import os
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR
from torch.utils.data import DataLoader, Dataset, default_collate

from models.export import export
from models.generator.scenes import Scene
from models.optimiser import optimisers_for
from models.tasks import Task

BATCH = 64
STEPS_A_CHECKPOINT = 250
WARM_UP = 0.03
"""The learning rate rises for this share of the steps, and then falls to zero."""
BATCHES_TO_EXPORT = 8


class Batches(Dataset[tuple[Tensor, Tensor]]):
    """Each step's batch has its own seed, so a resumed run sees what an unbroken one would."""

    def __init__(self, task: Task, scenes: Sequence[Scene], seed: str) -> None:
        self._task, self._scenes, self._seed = task, scenes, seed

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        rng = Random(f"{self._seed}-{step}")
        examples = itertools.chain.from_iterable(
            self._task.examples(rng, rng.choice(self._scenes)) for _ in itertools.count()
        )
        crops, targets = default_collate(list(itertools.islice(examples, BATCH)))
        return crops.permute(0, 3, 1, 2), targets.float()


def train(task: Task, scenes: Sequence[Scene], seed: int, path: Path) -> None:
    """Train a network, on the GPU if there is one, and write it to `path`."""
    torch.manual_seed(seed)
    torch.backends.cudnn.benchmark = has_gpu = torch.cuda.is_available()
    device, checkpoint = "cuda" if has_gpu else "cpu", path.with_suffix(".checkpoint")
    network = task.network().to(device, memory_format=torch.channels_last)
    optimisers = optimisers_for(network)
    schedules = [LambdaLR(each, partial(_rate_share, task.steps)) for each in optimisers]
    parts = [network, *optimisers, *schedules]
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, device), strict=True):
            part.load_state_dict(state)

    batches = Batches(task, scenes, f"{seed}-{path.stem}")
    steps = range(schedules[0].last_epoch, task.steps)
    losses, started = [], time.monotonic()
    for step, batch in enumerate(_loader(batches, steps, has_gpu), start=steps.start + 1):
        crops, targets = (each.to(device, non_blocking=True) for each in batch)
        loss = task.loss(network(crops), targets)
        network.zero_grad()
        loss.backward()
        for each in (*optimisers, *schedules):
            each.step()
        losses.append(loss.detach())
        if step % STEPS_A_CHECKPOINT == 0 or step == steps.stop:
            unfinished = path.with_suffix(".new")
            torch.save([part.state_dict() for part in parts], unfinished)
            unfinished.replace(checkpoint)
            mean, seconds = torch.stack(losses).mean(), time.monotonic() - started
            print(f"{path.stem}: step {step} of {steps.stop}, loss {mean:.3f}, {seconds:.0f} s")
            losses, started = [], time.monotonic()
    examples = [batches[step][0] for step in range(BATCHES_TO_EXPORT)]
    export(network.cpu(), path, examples, any_size=task.takes_any_size)


def _loader(batches: Batches, steps: range, has_gpu: bool) -> DataLoader[tuple[Tensor, Tensor]]:
    """A GPU learns from a batch sooner than one core can crop it, so it is fed by several."""
    return DataLoader(
        batches,
        batch_size=None,
        sampler=steps,
        num_workers=(os.cpu_count() or 2) // 2 if has_gpu else 0,
        pin_memory=has_gpu,
        worker_init_fn=lambda _: os.nice(10),
    )


def _rate_share(steps: int, step: int) -> float:
    """The learning rate at this step, as a share of its peak."""
    progress = (step + 0.5) / steps
    return min(progress / WARM_UP, 1 - progress)
