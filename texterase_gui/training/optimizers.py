"""The Muon optimizer, and the learning rate schedule."""

import re
from collections.abc import Iterable
from typing import override

import torch
from torch import Tensor, nn

from texterase_gui.networks.device import use_mixed_precision

_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_ITERATION_COUNT = 5
_ADAMW_UPDATE_RMS = 0.2  # Muon's update is scaled to match, so that both optimizers share one learning rate
_NON_HIDDEN_LAYER_PATTERN = re.compile(r"^out|head|^noise")


class Muon(torch.optim.Optimizer):
    """Nesterov momentum with orthogonalized updates (Jordan et al., 2024), for matrices and convolution kernels.

    `torch.optim.Muon` rejects kernels, and always computes in bfloat16, which is about 7x slower where it is emulated.
    """

    def __init__(self, parameters: Iterable[Tensor], momentum: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0, "momentum": momentum, "weight_decay": weight_decay})

    @override
    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for parameter in group["params"]:
            gradient = parameter.grad.movedim(1, -1).flatten(1)  # a view, for a channels-last kernel
            momentum_buffer = self.state[parameter].setdefault("momentum_buffer", torch.zeros_like(gradient))
            momentum_buffer.lerp_(gradient, 1 - group["momentum"])
            update = _orthogonalize_matrix(gradient.lerp(momentum_buffer, group["momentum"]))
            step_size = group["lr"] * _ADAMW_UPDATE_RMS * max(update.shape) ** 0.5
            weight = parameter.movedim(1, -1)
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.reshape(weight.shape), alpha=step_size)


def create_muon_optimizers(
    network: nn.Module, momentum: float = 0.95, weight_decay: float = 0.02
) -> list[torch.optim.Optimizer]:
    """Return Muon for the hidden convolution and linear weights of `network`, and AdamW for its other parameters."""
    hidden_weights = {
        name: parameter
        for name, parameter in network.named_parameters()
        if parameter.ndim in (2, 4) and not _NON_HIDDEN_LAYER_PATTERN.search(name)
    }
    other_parameters = [parameter for name, parameter in network.named_parameters() if name not in hidden_weights]
    return [
        Muon(hidden_weights.values(), momentum, weight_decay),
        torch.optim.AdamW(other_parameters, betas=(0.9, 0.99), weight_decay=0),
    ]


def compute_trapezoidal_rate(step: int, progress: float, peak_rate: float, warmup_step_count: int = 100) -> float:
    """Warm up linearly, hold at `peak_rate`, and decay linearly to 0 over the last 70% of the run."""
    return peak_rate * min((step + 1) / warmup_step_count, 1, (1 - progress) / 0.7)


def _orthogonalize_matrix(matrix: Tensor) -> Tensor:
    """Return `matrix` with its singular values moved close to 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:  # the transpose has the smaller Gram matrix
        return _orthogonalize_matrix(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / matrix.norm().clamp_min(1e-7)
    with use_mixed_precision(matrix.device):
        for _ in range(_NEWTON_SCHULZ_ITERATION_COUNT):
            gram = matrix @ matrix.T
            matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
