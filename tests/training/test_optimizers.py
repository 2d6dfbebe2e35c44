import pytest
import torch

from graphsum.models.network import Trainable
from graphsum.training.config import OptimizerConfig
from graphsum.training.optimizers import Muon, build_optimizers, learning_rate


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


def test_parameters_have_the_positions_that_checkpoints_store():
    def module():
        result = Trainable()
        result.lstm = torch.nn.LSTM(2, 2, bias=False)
        result.linear = torch.nn.Linear(2, 2)
        result.tied = torch.nn.Linear(2, 2, bias=False)
        result.tied.weight = result.linear.weight
        result.own_table = torch.nn.Parameter(torch.ones(2, 2))
        return result

    modules = torch.nn.ModuleList([module(), module()])
    names = {weight: name for name, weight in modules.named_parameters()}
    optimizers = build_optimizers(modules, OptimizerConfig(), torch.float32)
    assert [[names[weight] for weight in group["params"]] for each in optimizers for group in each.param_groups] == [
        ["0.own_table", "1.own_table"],
        ["0.linear.bias", "1.linear.bias"],
        ["0.linear.weight", "1.linear.weight", *(f"{n}.lstm.weight_{side}_l0" for n in "01" for side in ("ih", "hh"))],
    ]
