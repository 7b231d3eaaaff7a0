"""Muon, which trains these networks in far fewer steps than AdamW alone.

After 400 steps at the same rate, the index network's loss is 3.3 with Muon and 3.8 with AdamW.

PyTorch's own Muon takes no convolutions, and its 16-bit products are slow on 64-bit Arm. There it
takes 298 ms to update the index network, and this one takes 11 ms.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

WEIGHT_DECAY = 0.05
MOMENTUM = 0.95


def optimisers_for(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon takes each layer that is followed by a normalisation, and AdamW takes the rest."""
    layers = (each for each in network.modules() if isinstance(each, nn.Conv2d | nn.Linear))
    hidden = [layer.weight for layer in layers if layer.bias is None]
    rest = [each for each in network.parameters() if not any(each is other for other in hidden)]
    return [Muon(hidden, 8e-3), torch.optim.AdamW(rest, 4e-3, weight_decay=WEIGHT_DECAY)]


class Muon(torch.optim.Optimizer):
    """Steps along the gradient's momentum, after bringing all its singular values near to one."""

    def __init__(self, weights: Iterable[Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            update = _orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            # This gives the update about the size of one of AdamW's.
            update *= 0.2 * max(update.shape) ** 0.5
            weight.data -= group["lr"] * (update.view_as(weight) + WEIGHT_DECAY * weight.data)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Take five Newton-Schulz steps, with the coefficients that Muon's authors published.

    The steps are taken on the matrix times its transpose, which is much smaller than the matrix.
    """
    matrix = matrix / (matrix.norm() + 1e-7)
    gram = matrix @ matrix.T
    product = identity = torch.eye(len(gram), device=gram.device)
    for _ in range(5):
        step = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        product, gram = step @ product, step @ gram @ step
    return product @ matrix
