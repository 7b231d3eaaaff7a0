"""Starts a network from weights that were exported earlier."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from models.convolution import Convolution

FILTER_SIZE = 0.12
"""About the root mean square at which training leaves a filter, so that steps are as large."""


@torch.no_grad()  # type: ignore[untyped-decorator]
def inherit(network: nn.Module, exported: Path, cuts: Tensor) -> None:
    """Copy every layer whose shape still fits. A last layer with new answers starts afresh."""
    graph = onnx.load(exported).graph
    saved = {
        each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
    }
    state = network.state_dict()
    for name, value in saved.items():
        if name in state and state[name].shape == value.shape:
            state[name].copy_(value)
    for node in graph.node:
        if node.op_type == "MatMul":
            state["verdict.0.weight"].copy_(saved[node.input[1]].T)

    # Exporting folded each normalisation into its convolution. Examples show how to part them.
    layers = list(network.modules())
    trunk = [
        (each, layers[at + 1]) for at, each in enumerate(layers) if isinstance(each, Convolution)
    ]
    nodes = (node for node in graph.node if node.op_type == "Conv")
    for (convolution, normalisation), node in zip(trunk, nodes, strict=False):
        weight, bias = saved[node.input[1]], saved[node.input[2]]
        cuts = nn.functional.conv2d(cuts, weight, bias, convolution.stride, 1)
        normalisation.weight.copy_(cuts.std(dim=(0, 2, 3)))
        normalisation.bias.copy_(cuts.mean(dim=(0, 2, 3)))
        size = weight.square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
        convolution.weight.copy_(weight * FILTER_SIZE / (size + 1e-12))
        cuts = cuts.relu()
