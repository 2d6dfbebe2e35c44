"""The optimizers and their schedule."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from graphsum.models.network import Trainable
from graphsum.ops.dense import matmul, suits_onednn
from graphsum.training.config import OptimizerConfig


def build_optimizers(
    modules: Iterable[Trainable], config: OptimizerConfig, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    """AdamW, and with `muon` that for the matrices. Checkpoints rely on the order of the parameters."""
    named = [module.parameter_groups() for module in modules]
    matrices = [weight for each in named for weight in each.linear]
    matrices += [weight for each in named for weight in each.recurrent]
    embeddings = [weight for each in named for weight in each.embeddings]
    others = [weight for each in named for weight in each.others]
    uses_muon = config.name == "muon" and bool(matrices)
    groups: list[dict[str, Any]] = [
        {"params": embeddings if uses_muon else embeddings + matrices},
        {"params": others, "weight_decay": 0.0},
    ]
    adamw = torch.optim.AdamW(
        groups, config.learning_rate, config.betas, config.epsilon, config.weight_decay, fused=True
    )
    return [adamw, Muon(matrices, config.learning_rate, config.weight_decay, dtype)] if uses_muon else [adamw]


def learning_rate(config: OptimizerConfig, step: int) -> float:
    """The rate of step 1, 2, …. It does not depend on the budget, so a run can be extended."""
    progress = step / max(1, config.warmup_steps)
    return config.learning_rate * min(progress, progress**-0.5 if config.schedule == "inverse-sqrt" else 1.0)


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is made nearly orthogonal (Jordan et al., 2024), and scaled to the size of
    AdamW's so that one learning rate serves both (Liu et al., 2025).

    `torch.optim.Muon` always multiplies in bfloat16, which many CPUs only emulate.
    """

    MOMENTUM = 0.95

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike: dict[torch.Size, list[Tensor]] = {}
            for weight in group["params"]:
                if weight.grad is not None:
                    alike.setdefault(weight.shape, []).append(weight)
            for shape, weights in alike.items():
                updates = _orthogonalize(torch.stack(self._directions(weights)).to(self.dtype)).float().contiguous()
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_add_(weights, updates.unbind(), alpha=-group["lr"] * 0.2 * max(shape) ** 0.5)

    def _directions(self, weights: list[Tensor]) -> tuple[Tensor, ...]:
        """Each of norm 1. A GPU takes a whole list in one launch."""
        for weight in weights:
            if "momentum" not in self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - self.MOMENTUM)
        directions = torch._foreach_lerp(gradients, momenta, self.MOMENTUM)
        return torch._foreach_div(directions, torch._foreach_add(torch._foreach_norm(directions), 1e-12))


def _orthogonalize(x: Tensor) -> Tensor:
    """Newton–Schulz steps that bring the singular values of matrices [B, m, n] of norm 1 near to 1."""
    linear, cubic, quintic = 3.4445, -4.7750, 2.0315
    is_tall = x.size(1) > x.size(2)
    for _ in range(5):
        gram = matmul(x.mT, x) if is_tall else matmul(x, x.mT)
        if suits_onednn(gram[0], gram[0]):
            factor = matmul(gram, gram).mul_(quintic).add_(gram, alpha=cubic)
        else:
            factor = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)  # rounds once, which bfloat16 needs
        factor.diagonal(dim1=1, dim2=2).add_(linear)
        x = matmul(x, factor) if is_tall else matmul(factor, x)
    return x
