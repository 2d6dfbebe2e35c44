import itertools

import pytest
import torch

from graphsum.datasets import Preprocessing, collate
from graphsum.inference.search import search
from graphsum.inference.search_options import SearchOptions
from graphsum.io import from_code
from graphsum.models import GraphToSequence, ModelConfig
from graphsum.models.sequences import Packing
from graphsum.text.pieces import END, START
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms.conversion import to_graphs

SOURCES = ['def add(a, b):\n    "Add b to a."\n    return a + b', 'def zebra():\n    "Stop now."', ""]
GRAPHS = [from_code(source, "python") for source in SOURCES]


def build(kind, size=300, encoder=None):
    torch.manual_seed(0)
    vocabulary = Vocabulary.fit(to_graphs(GRAPHS), VocabularyConfig(kind=kind, size=size), Preprocessing())
    encoder = {"layers": 1, "feed_forward": 8} | (encoder or {"sibling_heads": 1})
    decoder = {"heads": 2, "feed_forward": 8, "copying": kind == "subwords"}
    return GraphToSequence(ModelConfig(width=16, encoder=encoder, decoder=decoder), vocabulary.sizes).eval(), vocabulary


def batch_of(model, vocabulary, graphs, targets=()):
    return model.encoder.transform(collate(to_graphs(graphs), vocabulary, targets))


@pytest.mark.parametrize("kind", ["subwords", "words"])
def test_the_packed_loss_and_its_gradients_equal_those_of_plain_steps(kind):
    model, vocabulary = build(kind)
    targets = [[*vocabulary.encode(text), END] for text in ("Add b to a.", "zebra", "Stop now.")]
    loss, nll = model(batch_of(model, vocabulary, GRAPHS, targets))

    expected = 0
    for graph, target in zip(GRAPHS, targets, strict=True):
        for length in range(len(target)):  # each prefix anew, since a cache that is written in place has no gradient
            _, memory = model.encode(batch_of(model, vocabulary, [graph]))
            embedded = model.target_table[[START, *target[:length]]]
            state = model.decoder(embedded, Packing.of(torch.tensor([length + 1])), memory)[None, -1:]
            expected -= model.output.log_probabilities(state, model.target_table, memory)[0, 0, target[length]]
    torch.testing.assert_close([loss, nll.sum()], [expected, expected])
    weights = [model.embedding.table, *model.decoder.parameters(), *model.output.parameters()]
    torch.testing.assert_close(
        *(torch.autograd.grad(value, weights) for value in (loss, expected)), atol=1e-4, rtol=1e-4
    )


def test_label_smoothing_is_that_of_cross_entropy():
    model, vocabulary = build("words")
    batch = batch_of(model, vocabulary, GRAPHS[:1], [[4]])
    with torch.no_grad():
        scores = model.step(torch.tensor([[START]]), model.start(batch, 1, 1))[0]
    torch.testing.assert_close(
        model(batch, 0.1)[0], torch.nn.functional.cross_entropy(scores, batch.target_id, label_smoothing=0.1)
    )


def test_a_wide_beam_finds_the_best_texts_with_their_uncached_scores():
    model, vocabulary = build("words", size=3)
    config = SearchOptions(beam=120, max_length=3, length_penalty=0.6)
    beams = search([model], [batch_of(model, vocabulary, GRAPHS)], vocabulary, config)
    texts = [list(ids) for length in (1, 2, 3) for ids in itertools.product([3, 4, 5], repeat=length)]
    for graph, beam in zip(GRAPHS, beams, strict=True):
        scores = {}
        for ids in texts:
            target = [*ids, END]
            scores[vocabulary.decode(ids)] = (
                -float(model(batch_of(model, vocabulary, [graph], [target])).total) / len(target) ** 0.6
            )
        assert dict(beam) == pytest.approx(scores, abs=1e-4)
        assert [text for text, _ in beam[:3]] == sorted(scores, key=scores.get, reverse=True)[:3]


def test_a_beam_of_one_takes_the_likeliest_piece_each_time():
    model, vocabulary = build("words")
    batch, ids = batch_of(model, vocabulary, GRAPHS[:1]), [START]
    with torch.no_grad():
        cache = model.start(batch, 1, 6)
        while len(ids) <= 6 and ids[-1] != END:
            first_allowed = END + (len(ids) == 1)
            ids.append(first_allowed + int(model.step(torch.tensor([ids[-1:]]), cache)[0, 0, first_allowed:].argmax()))
    ((best,),) = search([model], [batch], vocabulary, SearchOptions(beam=1, max_length=6))
    assert best.text == vocabulary.decode(ids)


def test_no_repeat():
    model, vocabulary = build("words", size=3)
    config = SearchOptions(max_length=30, no_repeat=2, length_penalty=3)
    for text, _ in search([model], [batch_of(model, vocabulary, GRAPHS[:1])], vocabulary, config)[0]:
        pairs = list(itertools.pairwise(text.split()))
        assert len(set(pairs)) == len(pairs) > 3


def test_no_repeat_stops_a_stutter_but_not_doubled_signs():
    model, vocabulary = build("words", size=3)
    batch = batch_of(model, vocabulary, GRAPHS[:1])
    config = SearchOptions(beam=120, max_length=3, no_repeat=3)
    as_signs = vocabulary.spelling._replace(starts_word=torch.zeros(6, dtype=torch.bool).numpy())
    for spelling, stutters in ((as_signs, True), (vocabulary.spelling, False)):
        vocabulary.spelling = spelling
        texts = [text.split() for text, _ in search([model], [batch], vocabulary, config)[0]]
        assert any(a == b for words in texts for a, b in itertools.pairwise(words)) == stutters
    subwords = Vocabulary.fit(to_graphs(GRAPHS * 2), VocabularyConfig(size=400), Preprocessing())
    assert subwords.spelling.starts_word[subwords.encode("add::")].tolist() == [True, False, False]
