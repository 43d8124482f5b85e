"""One optimiser for dense layers and sparse tables."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

FLUSH_EVERY = 100  # steps
NEGLIGIBLE = 1e-32  # and still a normal float32 after that many more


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
                self.grad_scale = _excess([parameter.grad for parameter in dense], self.clip)
            super().step()
            if self.state[dense[0]]["step"].item() % FLUSH_EVERY == 0:
                self._flush(dense)
        return loss

    def _flush(self, parameters: list[Tensor]) -> None:
        """The moments of an unused weight decay into denormal numbers and stay there, which slows every step."""
        for parameter in parameters:
            for moment in self.state[parameter]["exp_avg"], self.state[parameter]["exp_avg_sq"]:
                torch.hardshrink(moment, NEGLIGIBLE, out=moment)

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


def _excess(gradients: list[Tensor], limit: float) -> Tensor | None:
    """Their norm over the limit, by which the fused step divides them as it goes. A dot is faster than `norm`."""
    norm = math.sqrt(sum(flat.dot(flat).item() for flat in map(torch.flatten, gradients)))
    return gradients[0].new_tensor(norm / limit) if norm > limit else None
