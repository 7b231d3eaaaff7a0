"""Starts a network from weights that were exported earlier."""

from contextlib import ExitStack
from functools import partial
from itertools import pairwise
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
    saved = _values_in(graph)
    state = network.state_dict()
    for name, value in saved.items():
        if name in state and state[name].shape == value.shape:
            state[name].copy_(value)
    for node in graph.node:
        if node.op_type == "MatMul":
            state["verdict.0.weight"].copy_(saved[node.input[1]].T)

    # Exporting folded each normalisation into its convolution. Examples show how to part them.
    trunk = [pair for pair in pairwise(network.modules()) if isinstance(pair[0], Convolution)]
    convolutions = (node for node in graph.node if node.op_type == "Conv")
    nodes = (node for node in convolutions if saved[node.input[1]].shape[-1] == 3)
    with ExitStack() as hooks:
        for (convolution, normalisation), node in zip(trunk, nodes, strict=True):
            convolution.weight.copy_(saved[node.input[1]])
            leave_as_it_is = partial(_pass_through, saved[node.input[2]])
            hooks.enter_context(normalisation.register_forward_pre_hook(leave_as_it_is))
        network(cuts)
    for convolution, _ in trunk:
        size = convolution.weight.square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
        convolution.weight.mul_(FILTER_SIZE / (size + 1e-12))


def _values_in(graph: onnx.GraphProto) -> dict[str, Tensor]:
    """By name, with whole numbers scaled back to the weights that they stand for."""
    values = {
        each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
    }
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            whole, scales = values[node.input[0]], values[node.input[1]]
            values[node.output[0]] = whole * scales.view(-1, *[1] * (whole.dim() - 1))
    return values


def _pass_through(bias: Tensor, normalisation: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    """Set a normalisation so that it only adds the bias to these inputs."""
    normalisation.weight.copy_(inputs[0].std(dim=(0, 2, 3)))
    normalisation.bias.copy_(inputs[0].mean(dim=(0, 2, 3)) + bias)
