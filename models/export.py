"""Writes a trained network as it is shipped: with 8-bit convolutions, for three times the speed."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import onnx
import torch
from torch import Tensor, nn

# This turns the telemetry off, so it must come first.
from zotak_pi.vision import runtime  # noqa: F401

# isort: split
from onnxruntime import quantization


def export(network: nn.Module, path: Path, batches: Sequence[Tensor], *, any_size: bool) -> None:
    with TemporaryDirectory() as folder:
        exact, unfinished = Path(folder, path.name), path.with_suffix(".new")
        torch.onnx.export(
            network.eval(),
            (batches[0][:1].contiguous(),),
            exact,
            input_names=["cut"],
            dynamic_axes={"cut": {2: "rows", 3: "columns"}} if any_size else None,
            dynamo=False,
        )
        quantise(exact, unfinished, batches)
        unfinished.replace(path)


def quantise(exact: Path, path: Path, batches: Sequence[Tensor]) -> None:
    """Convert the convolutions to 8 bits. The batches show the range of values in each layer."""
    graph = onnx.load(exact).graph
    shapes = {each.name: each.dims for each in graph.initializer}
    # The last layers cost little, and give corners and odds that 8 bits would blur.
    trunk = [
        node.name
        for node in graph.node
        if node.op_type == "Relu" or (node.op_type == "Conv" and shapes[node.input[1]][-1] == 3)
    ]
    feeds = ({graph.input[0].name: cut[None].contiguous().numpy()} for cut in torch.cat(batches))
    quantization.quantize_static(
        exact,
        path,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        nodes_to_quantize=trunk,
        per_channel=True,
        # Weights of 7 bits cannot overflow the sums of an older x86 processor.
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )
