import pytest
import torch

from graphsum import InputError
from graphsum.nn import ASTTransConv, ASTTransEncoder, GraphTransformerConv, GraphTransformerEncoder

X = torch.ones(2, 8)
EDGES = torch.tensor([[0, 1], [1, 0]])
IDS = torch.tensor([0, 1])
TREE = {"x": X, "edge_index": EDGES, "edge_type": IDS, "edge_distance": IDS}
LAYERS = {
    "tree layer": (lambda backend: ASTTransConv(8, 8, backend=backend), TREE),
    "tree encoder": (lambda backend: ASTTransEncoder(8, 1, 8, backend=backend), TREE),
    "graph layer": (
        lambda backend: GraphTransformerConv(8, 8, 4, backend=backend),
        {"x": X, "pair_index": EDGES, "pair_relation": IDS, "relation": torch.ones(2, 4)},
    ),
    "graph encoder": (
        lambda backend: GraphTransformerEncoder(1, 8, 1, 8, relation_channels=4, backend=backend),
        {"x": X, "pair_index": EDGES, "pair_labels": EDGES + 1},
    ),
}


@pytest.mark.parametrize("backend", ["fused", "scatter"])
@pytest.mark.parametrize("layer", LAYERS)
def test_a_bad_argument_is_named(layer, backend):
    build, arguments = LAYERS[layer]
    module = build(backend)
    for name, good in arguments.items():
        other_dtype = good.long() if good.is_floating_point() else good.float()
        other_size = good[:, :1] if good.is_floating_point() else good[:1]
        for bad in (None, 2, {0: good}, good.unsqueeze(0), other_dtype, other_size):
            with pytest.raises(InputError, match=f"^{name} "):
                module(**arguments | {name: bad})


@pytest.mark.parametrize("backend", ["fused", "scatter"])
@pytest.mark.parametrize(
    ("layer", "name"), [("tree layer", "edge_type"), ("tree encoder", "edge_type"), ("graph layer", "pair_relation")]
)
def test_a_value_out_of_range_is_named(layer, name, backend):
    build, arguments = LAYERS[layer]
    with pytest.raises(InputError, match=f"^{name} 2 is out of range"):
        build(backend)(**arguments | {name: IDS + 1})
