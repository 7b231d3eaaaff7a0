"""The networks. All use only the layers that `cv2.dnn` runs quickly."""

import torch
from torch import Tensor, nn

from models.convolution import Convolution


def trunk(*stages: tuple[int, int]) -> nn.Sequential:
    """Convolutions, each given as its channels and its stride."""
    layers: list[nn.Module] = []
    before = 3
    for channels, stride in stages:
        convolution = Convolution(before, channels, stride)
        layers += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        before = channels
    return nn.Sequential(*layers)


class Judge(nn.Module):
    """Sums up a cut-out by where its features lie, and by which are there at all."""

    def __init__(self, stages: list[tuple[int, int]], cells: tuple[int, int], outputs: int) -> None:
        super().__init__()
        channels = stages[-1][0]
        self.trunk = trunk(*stages)
        self.where = nn.Sequential(nn.Conv2d(channels, 24, 1), nn.Flatten())
        self.what = nn.Sequential(nn.MaxPool2d(cells), nn.Flatten())
        self.verdict = nn.Sequential(
            nn.Linear(24 * cells[0] * cells[1] + channels, 160, bias=False),
            nn.BatchNorm1d(160),
            nn.ReLU(),
            nn.Linear(160, outputs),
        )

    def forward(self, cuts: Tensor) -> Tensor:
        features = self.trunk(cuts)
        return self.verdict(torch.cat([self.where(features), self.what(features)], dim=1))


class Overlap(nn.Module):
    """Marks where a second card shows, and judges by the strongest signs, wherever they are.

    The marks are given only in training, where they teach it far sooner than the verdict alone.
    """

    CELLS = (9, 7)

    def __init__(self) -> None:
        super().__init__()
        self.trunk = trunk((12, 2), (24, 2), (24, 1), (48, 2), (48, 1), (64, 2), (64, 1), (64, 1))
        self.marks = nn.Sequential(nn.Conv2d(64, 2, 1), nn.Flatten())
        self.verdict = nn.Sequential(
            nn.MaxPool2d(self.CELLS), nn.Flatten(), nn.Linear(64, 48), nn.ReLU(), nn.Linear(48, 1)
        )

    def forward(self, cuts: Tensor) -> Tensor:
        verdict = self.verdict(features := self.trunk(cuts))
        return torch.cat([verdict, self.marks(features)], dim=1) if self.training else verdict


def framer(outputs: int) -> nn.Module:
    return Judge([(8, 2), (24, 2), (40, 2), (40, 1), (64, 2), (64, 1)], (7, 6), outputs)


def finder(outputs: int) -> nn.Module:
    stages = (8, 2), (24, 2), (32, 2), (32, 1), (64, 2), (64, 1), (64, 1), (64, 1)
    return nn.Sequential(trunk(*stages), nn.Conv2d(64, outputs, 1))


def body(outputs: int) -> nn.Module:
    return Judge([(12, 2), (24, 2), (48, 2), (48, 1), (64, 2), (64, 1)], (8, 6), outputs)


def index(outputs: int) -> nn.Module:
    return Judge([(16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2)], (6, 4), outputs)
