"""The names under which model folders and checkpoints hold some submodules' weights, since format 1."""

from functools import partial
from typing import Any

from torch import Tensor, nn

# For a class: its submodule's or parameter's name in the code, and in a `state_dict`.
_STORED_NAMES = {
    "BiLSTMLayer": {"forward_lstm": "ahead", "backward_lstm": "back"},
    "GGNN": {"input": "enter", "output": "leave"},
    "GraphTransformer": {"stack.role_features": "role_features"},
    "GATLayer": {"conv.lin_edge": "conv.lin_edge.layer"},
    "LocalTransformerLayer": {"conv.lin_edge": "conv.lin_edge.layer"},
}


def use_stored_names(module: nn.Module) -> None:
    """Make a module's `state_dict` give, and its `load_state_dict` take, the stored names."""
    for name, stored in _STORED_NAMES[type(module).__name__].items():
        module.register_state_dict_post_hook(partial(_rename, name, stored))
        module.register_load_state_dict_pre_hook(partial(_rename, stored, name))


def _rename(old: str, new: str, _: nn.Module, weights: dict[str, Tensor], prefix: str, *_rest: Any) -> None:
    for key in [key for key in weights if f"{key}.".startswith(f"{prefix}{old}.")]:
        weights[prefix + new + key.removeprefix(prefix + old)] = weights.pop(key)
