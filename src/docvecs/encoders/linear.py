"""The dense products that take most of the time in most losses."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# torch multiplies with MKL, which leaves AVX-512 unused on AMD processors. oneDNN is twice as fast there.
_USE_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
_MIN_PRODUCTS = 1 << 21  # oneDNN compiles a kernel for each new shape, which small products do not repay


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear` for a matrix of inputs."""
    if _suits_onednn(inputs, weight):
        return _OneDnnLinear.apply(inputs.float(), weight.float(), bias)
    return functional.linear(inputs, weight, bias)


def gradients(upstream: Tensor, inputs: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Of `linear`, for its inputs and its weight."""
    product: Callable[[Tensor, Tensor], Tensor]
    if _suits_onednn(inputs, weight):
        product, of_inputs = _product, _product(upstream, weight.T)
    else:  # MKL is a fifth faster when a result's rows are its long side
        product, of_inputs = functional.linear, (weight.T @ upstream.T).T
    # Reading the upstream gradient transposed has a cost, and so has transposing the result. Choose the smaller.
    if inputs.shape[1] < len(inputs):
        return of_inputs, product(inputs.T, upstream.T).T.contiguous()
    return of_inputs, product(upstream.T, inputs.T)


def _suits_onednn(inputs: Tensor, weight: Tensor) -> bool:
    return _USE_ONEDNN and inputs.is_cpu and len(inputs) >= 16 and len(inputs) * weight.numel() >= _MIN_PRODUCTS


def _product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not weight.is_contiguous() and not weight.T.is_contiguous():
        weight = weight.contiguous()  # other strides fall back on a reference kernel, a hundred times slower
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return _product(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        return *gradients(upstream, *ctx.saved_tensors), upstream.sum(0) if ctx.needs_input_grad[2] else None
