"""The networks. All are plain stacks of convolutions, which run well in 8 bits."""

import torch
from torch import Tensor, nn

from models.convolution import Convolution


def trunk(*stages: tuple[int, int], before: int = 3) -> nn.Sequential:
    """Stack 3 x 3 convolutions. Each stage gives its output channels and its stride."""
    layers: list[nn.Module] = []
    for channels, stride in stages:
        convolution = Convolution(before, channels, stride)
        layers += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        before = channels
    return nn.Sequential(*layers)


class CropNetwork(nn.Module):
    """Gives one answer for a whole crop, from where its features lie and from their maxima."""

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
    """Gives the log odds that a second card is under the one in its crop.

    One card looks much the same after a half turn, and two do not, even where no edge shows between
    them. So it looks at each end of the crop the same way up, and at how the two ends differ.
    In training it also marks the cells in which each card shows, which speeds up its learning.
    """

    END_PX = 80
    CELLS = (5, 8)
    """The rows and columns of cells into which each end is divided."""

    def __init__(self) -> None:
        super().__init__()
        self.look = trunk((16, 2), (32, 2), (32, 1), (64, 2), (64, 1))
        self.place = nn.Parameter(torch.zeros(1, 64, *(2 * count for count in self.CELLS)))
        self.compare = trunk((96, 2), (96, 1), (96, 1), (96, 1), before=2 * 64)
        self.marks = nn.Sequential(nn.Conv2d(96, 2, 1), nn.Flatten())
        self.strongest = nn.Sequential(nn.MaxPool2d(self.CELLS), nn.Flatten())
        self.verdict = nn.Sequential(nn.Linear(96, 48), nn.ReLU(), nn.Linear(48, 1))

    def forward(self, cuts: Tensor) -> Tensor:
        ends = self.look(
            torch.cat([cuts[:, :, : self.END_PX], cuts[:, :, -self.END_PX :].flip(2, 3)])
        )
        difference = torch.sub(*ends.chunk(2)).abs()
        features = self.compare(torch.cat([ends + self.place, torch.cat([difference] * 2)], dim=1))
        verdict = self.verdict(torch.maximum(*self.strongest(features).chunk(2)))
        return (
            torch.cat([verdict, *self.marks(features).chunk(2)], dim=1)
            if self.training
            else verdict
        )


def framer(outputs: int) -> nn.Module:
    return CropNetwork([(8, 2), (24, 2), (40, 2), (40, 1), (64, 2), (64, 1)], (7, 6), outputs)


def finder(outputs: int) -> nn.Module:
    stages = (8, 2), (24, 2), (32, 2), (32, 1), (80, 2), (80, 1), (80, 1), (80, 1)
    return nn.Sequential(trunk(*stages), nn.Conv2d(80, outputs, 1))


def body(outputs: int) -> nn.Module:
    return CropNetwork([(12, 2), (24, 2), (48, 2), (48, 1), (64, 2), (64, 1)], (8, 6), outputs)


def index(outputs: int) -> nn.Module:
    return CropNetwork([(16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2)], (6, 4), outputs)
