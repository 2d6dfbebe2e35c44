"""graphsum's own T5 and BART beside transformers', on the same weights."""

import pytest
import torch
from torch_geometric.data import Data

import graphsum
from graphsum.files.hub import ModelFiles
from graphsum.io import from_amr, from_code, from_triples, to_text
from graphsum.models import ModelConfig
from graphsum.models.backbone.published import PublishedModel
from graphsum.models.building import build_generator
from graphsum.nn import autocast
from graphsum.transforms.conversion import to_graphs
from tests.tiny_backbones import FAMILIES, real_backbone, save_tiny

GRAPHS = [
    from_triples([("Warsaw", "isPartOf", "Poland"), ("Poland", "capital", "Warsaw"), ("Poland", "leader", "Duda")]),
    from_amr("(w / want-01 :ARG0 (b / boy))"),
    from_code("def f(a): return a", "python"),
]
TEXTS = ["Warsaw lies in Poland, and is the city of the leader.", "the boy", "return it."]


@pytest.fixture(scope="module", params=FAMILIES)
def tiny(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    return folder, *save_tiny(request.param, folder)


def their_inputs(tokenizer, graphs):
    inputs = tokenizer([to_text(graph).text for graph in graphs], return_tensors="pt", padding=True)
    return {key: inputs[key] for key in ("input_ids", "attention_mask")}


def their_nll(theirs, tokenizer, forced):
    labels = tokenizer(TEXTS, return_tensors="pt", padding=True).input_ids
    logits = theirs(**their_inputs(tokenizer, GRAPHS), labels=labels).logits
    nll = torch.nn.functional.cross_entropy(logits.mT, labels, reduction="none")
    return nll[:, forced:][labels[:, forced:] != 0]


def their_texts(theirs, tokenizer, graphs, **options):
    ids = theirs.generate(**their_inputs(tokenizer, graphs), **options)
    return [text.strip() for text in tokenizer.batch_decode(ids, skip_special_tokens=True)]


def batch_for(network, vocabulary, graphs=GRAPHS):
    targets = [vocabulary.encode_target(text) for text in TEXTS[: len(graphs)]]
    return network.transform(network.collate(to_graphs(graphs), vocabulary, targets))


@pytest.mark.parametrize("is_training", [False, True])
def test_losses_and_gradients_agree(tiny, is_training):
    folder, theirs, tokenizer = tiny
    model = graphsum.load(folder, "cpu")
    network = build_generator(model.network.config.model_copy(update={"dropout": 0.0}), model.vocabulary)
    network.load_state_dict(model.network.state_dict())
    nll = network.train(is_training).loss(batch_for(network, model.vocabulary)).nll
    expected = their_nll(theirs, tokenizer, forced=len(network.decoder_start) - 1)
    torch.testing.assert_close(nll, expected, atol=1e-3, rtol=1e-4)
    (gradient,) = torch.autograd.grad(nll.sum(), network.tables.input.table)
    (expected_gradient,) = torch.autograd.grad(expected.sum(), theirs.get_input_embeddings().weight)
    torch.testing.assert_close(gradient[1:], expected_gradient[1:], atol=1e-2, rtol=1e-2)  # BART's padding has none


def test_greedy_texts_agree(tiny):
    folder, theirs, tokenizer = tiny
    model = graphsum.load(folder, "cpu")
    forced = len(model.network.decoder_start) - 1
    with pytest.warns(graphsum.GraphsumWarning, match="cut at decoding.max_length"):
        texts = model.generate(GRAPHS, max_length=40)
    # Their cache fails where the decoder has more layers than the encoder.
    options = {"max_new_tokens": 40 + forced, "min_new_tokens": 1 + forced, "use_cache": False}
    assert texts == their_texts(theirs, tokenizer, GRAPHS, **options)
    assert any(texts)


@pytest.mark.parametrize("adapter", ["graph-transformer", "ast-trans", "plain"])
@pytest.mark.parametrize("train", ["all", "adapters"])
def test_with_new_adapters_the_model_is_its_backbone(tiny, adapter, train):
    folder = tiny[0]
    plain = graphsum.load(folder, "cpu")
    config = ModelConfig.checked({"backbone": folder, "adapter": {"name": adapter}, "train": train})
    adapted = build_generator(config, plain.vocabulary).eval()
    adapted.pretrained_weights()
    batch = batch_for(adapted, plain.vocabulary, GRAPHS[1:])
    with torch.no_grad():
        assert adapted.loss(batch).nll.equal(plain.network.loss(batch).nll)
    adapted.loss(batch).total.backward()
    assert all(each.up.weight.grad.any() for each in adapted.encoder_adapters.layers)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_search_sees_what_training_does(tiny, dtype):
    """With added pieces, and with adapters that do something. bfloat16 also takes the paths of a GPU."""
    vocabulary = PublishedModel(ModelFiles(tiny[0])).vocabulary({"types": [], "roles": []})
    network = build_generator(ModelConfig.checked({"backbone": tiny[0], "train": "adapters"}), vocabulary).eval()
    network.pretrained_weights()
    torch.manual_seed(0)
    for adapter in (*network.encoder_adapters.layers, *network.decoder_adapters.layers):
        torch.nn.init.normal_(adapter.up.weight, std=0.05)
    ids = vocabulary.encode_target("Łódź {")
    batch = network.transform(network.collate(to_graphs([from_triples([("Łódź", "in", "Poland")])]), vocabulary, [ids]))
    with torch.no_grad(), autocast(torch.device("cpu"), dtype):
        cache = network.start(batch, 1, len(ids))
        pairs = zip([vocabulary.special_ids.start, *ids], ids, strict=False)
        stepped = torch.stack([network.step(torch.tensor([[last]]), cache)[0, 0, id_] for last, id_ in pairs])
        nll = network.loss(batch).nll
    torch.testing.assert_close(-stepped.float(), nll, atol=1e-3 if dtype == torch.float32 else 0.7, rtol=0)


@pytest.mark.parametrize("name", ["google-t5/t5-small", "google/flan-t5-small"])
def test_real_weights_give_the_same_texts(name):
    from_pretrained = pytest.importorskip("transformers").AutoModelForSeq2SeqLM.from_pretrained
    folder = real_backbone(name)
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(folder)
    theirs = from_pretrained(folder, use_safetensors=True)
    prompts = ["translate English to German: The house is small.", "translate English to French: I read a book."]
    graphs = [Data(node_token=[prompt], num_nodes=1) for prompt in prompts]
    model = graphsum.load(f"hf://{name}", "cpu")
    for beam in (1, 4):
        texts = model.generate(graphs, beam=beam)
        assert texts == their_texts(theirs, tokenizer, graphs, num_beams=beam, max_new_tokens=30)
        assert "Haus" in texts[0]


def test_added_pieces_take_next_to_nothing_from_a_real_backbone():
    folder = real_backbone("google-t5/t5-small")
    plain = graphsum.load(folder, "cpu")
    vocabulary = PublishedModel(ModelFiles(folder)).vocabulary({"types": [], "roles": []})
    adapted = build_generator(ModelConfig.checked({"backbone": folder}), vocabulary).eval()
    adapted.pretrained_weights()
    batch = batch_for(adapted, vocabulary, GRAPHS[:1])
    with torch.no_grad():
        torch.testing.assert_close(adapted.loss(batch).nll, plain.network.loss(batch).nll, atol=0.02, rtol=0)
