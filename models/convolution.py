"""A 3 x 3 convolution with a quicker backward pass.

PyTorch's own backward pass has no tuned kernel on 64-bit Arm. There, the five networks take 1.8 to
2.3 times as long to learn from a batch with PyTorch's convolution as with this one.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Where the processor multiplies 16-bit floats, they take half the time and train as well.
PRECISION = torch.bfloat16 if torch.ops.mkldnn._is_mkldnn_bf16_supported() else torch.float32


class Convolution(nn.Conv2d):
    def __init__(self, before: int, after: int, stride: int) -> None:
        super().__init__(before, after, 3, stride, padding=1, bias=False)

    def forward(self, pictures: Tensor) -> Tensor:
        if pictures.is_cuda or not self.training:
            return super().forward(pictures)
        pictures, weight = pictures.to(PRECISION), self.weight.to(PRECISION)
        return _QuickBackward.apply(pictures, weight, self.stride[0]).float()


class _QuickBackward(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, pictures: Tensor, weight: Tensor, stride: int) -> Tensor:
        context.save_for_backward(pictures, weight)
        context.stride = stride
        return functional.conv2d(pictures, weight, None, stride, 1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, None]:
        (pictures, weight), stride = context.saved_tensors, context.stride
        of_weight = _gradient_of_weight(pictures, gradient, stride)
        if not context.needs_input_grad[0]:
            return None, of_weight, None
        return _gradient_of_pictures(weight, gradient, stride), of_weight, None


def _gradient_of_weight(pictures: Tensor, gradient: Tensor, stride: int) -> Tensor:
    """Multiply the pictures' 3 x 3 patches by the output's gradient, as two matrices."""
    count, channels, rows, columns = pictures.shape
    # With the batch as the last axis, the patches are copied in long runs, which is quick.
    batch_last = pictures.permute(0, 2, 3, 1).reshape(count, -1).T.contiguous()
    padded = functional.pad(
        batch_last.view(rows, columns, channels, count), (0, 0, 0, 0, 1, 1, 1, 1)
    )
    patches = padded.unfold(0, 3, stride).unfold(1, 3, stride).permute(2, 4, 5, 0, 1, 3)
    product = patches.reshape(channels * 9, -1) @ gradient.permute(2, 3, 0, 1).flatten(0, 2)
    return product.view(channels, 3, 3, -1).permute(3, 0, 1, 2)


def _gradient_of_pictures(weight: Tensor, gradient: Tensor, stride: int) -> Tensor:
    """Convolve the output's gradient with the weight, turned round."""
    if stride == 1:
        return functional.conv2d(gradient, weight.flip(2, 3).transpose(0, 1), None, 1, 1)
    # Each pixel of a 2 x 2 block meets its own part of the weight, so each gets its own kernel.
    (count, _, rows, columns), (after, before, _, _) = gradient.shape, weight.shape
    kernels = functional.pad(weight, (1, 0, 1, 0)).view(after, before, 2, 2, 2, 2).flip(2, 4)
    kernels = kernels.permute(3, 5, 1, 0, 2, 4).reshape(4 * before, after, 2, 2)
    blocks = functional.conv2d(gradient, kernels, None, 1, 1)[:, :, 1:, 1:].permute(0, 2, 3, 1)
    pixels = blocks.unflatten(3, (2, 2 * before)).transpose(2, 3)
    return pixels.reshape(count, 2 * rows, 2 * columns, before).permute(0, 3, 1, 2)
