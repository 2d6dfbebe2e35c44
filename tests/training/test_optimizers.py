import pytest
import torch

from graphsum.training.config import OptimizerConfig
from graphsum.training.optimizers import Muon, learning_rate


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="needs torch 2.9")
@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_muon_takes_the_steps_of_torchs(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.ones(shape, requires_grad=True) for _ in range(2))
    optimizers = (
        Muon([ours], 0.1, 0.2, torch.float32),
        torch.optim.Muon([theirs], 0.1, 0.2, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in torch.randn(3, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)  # theirs rounds to bfloat16


@pytest.mark.parametrize(("schedule", "late"), [("constant", 1.0), ("inverse-sqrt", 0.5)])
def test_schedules(schedule, late):
    config = OptimizerConfig(learning_rate=1.0, warmup_steps=10, schedule=schedule)
    assert [learning_rate(config, step) for step in (1, 10, 40)] == pytest.approx([0.1, 1.0, late])
