"""A network's twin whose linear layers multiply in 8 bits, for `decoding.int8`."""

import copy
import threading
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch_geometric.nn import Linear

from graphsum.models.generator import Generator
from graphsum.models.graph_to_sequence import GraphToSequence
from graphsum.models.int8_product import Int8Product, has_int8_products
from graphsum.ops.cached_attention import is_plain_cpu


class _Twin(NamedTuple):
    network: Generator
    stamp: list[Any]


_twins = WeakKeyDictionary[Generator, _Twin]()
_lock = threading.Lock()


@torch.no_grad()
def in_int8(network: Generator) -> Generator:
    """The network's twin, which is made again when its weights change. Or itself, where 8 bits cannot run."""
    network.config.check_int8()
    if not isinstance(network, GraphToSequence) or not is_plain_cpu(network.target_table) or not has_int8_products():
        return network
    with _lock:
        stamp = [_stamp(weight) for weight in network.parameters()]
        twin = _twins.get(network)
        if twin is None or twin.stamp != stamp:
            twin = _twins[network] = _Twin(_twin_of(network), stamp)
        return twin.network


def _twin_of(network: GraphToSequence) -> Generator:
    shared: dict[int, Any] = {id(weight): weight for weight in network.parameters()}
    twin: Any = copy.deepcopy(network, shared).eval()
    linears: list[Any] = [module for module in twin.modules() if isinstance(module, nn.Linear | Linear)]
    for linear in linears:
        linear.forward = Int8Product(linear.weight, linear.bias)
    by_table = Int8Product(network.target_table)
    twin.output.logits.forward = lambda states, table: by_table(states)
    return twin


def _stamp(weight: Tensor) -> Any:
    """What changes with a weight. Fused optimizers and edits of `.data` leave its version as it is."""
    version = None if weight.is_inference() else weight._version
    return weight.data_ptr(), version, weight.detach().numpy().ravel()[::1021].tobytes()
