"""One optimiser for dense layers and sparse tables."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor


class AdamWithRows(torch.optim.AdamW):
    """Fused AdamW for dense gradients. For sparse ones, Adagrad with one accumulator for each row.

    Without momentum, a row that a step did not use does not move, so a step's cost follows the batch and not
    the table. `clip` bounds the norm of the dense gradients.
    """

    def __init__(
        self, parameters: Iterable[Any], lr: float, eps: float, weight_decay: float, clip: float | None
    ) -> None:
        super().__init__(parameters, lr=lr, eps=eps, weight_decay=weight_decay, fused=True)
        self.clip = clip

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        dense = []
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None and parameter.grad.is_sparse:
                    self._step_rows(parameter, parameter.grad, group["lr"])
                    parameter.grad = None
                elif parameter.grad is not None:
                    dense.append(parameter)
        if dense:
            if self.clip:
                torch.nn.utils.clip_grad_norm_(dense, self.clip, foreach=True)
            super().step()
        return loss

    @torch.no_grad()
    def _step_rows(self, table: Tensor, gradient: Tensor, lr: float) -> None:
        # Autograd forgets that a gradient was coalesced, and checking is cheaper than doing it again.
        if not (gradient._indices()[0].diff() > 0).all():
            gradient = gradient.coalesce()
        rows, values = gradient._indices()[0], gradient._values()
        state = self.state[table]
        if not state:
            state.update(step=torch.zeros(()), squares=table.new_zeros(len(table)))  # Adam expects a step
        squares = state["squares"].index_select(0, rows) + values.norm(dim=1).square() / table.shape[1]
        state["squares"].index_copy_(0, rows, squares)
        table.index_add_(0, rows, values.mul_(-lr * (squares + 1e-20).rsqrt()[:, None]))
