"""The search, on a generator and a vocabulary that share nothing with graphsum's own."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from graphsum.datasets import Preprocessing
from graphsum.inference.model import Model
from graphsum.models import DecodingConfig, Generator, Loss, ModelConfig
from graphsum.text.pieces import SpecialIds, Spelling
from graphsum.text.vocabulary import Vocabulary

pytestmark = pytest.mark.filterwarnings("ignore:the text was cut")

LETTERS = "abc"  # ids 0 to 2, which are special in graphsum's own vocabularies
GRAPHS = [Data(num_nodes=1, node_token=[letter]) for letter in LETTERS]
APART = SpecialIds(start=4, end=3, banned=(4,))
AS_IN_BART = SpecialIds(start=4, end=4, banned=(3,))


class Letters(Vocabulary):
    spelling = Spelling(starts_word=np.ones(5, bool), missing_bytes=np.zeros((4, 5), np.int64))

    def __init__(self, special_ids):
        super().__init__({"types": [], "roles": []}, source_size=5, target_size=5, shared=True)
        self.special_ids = special_ids

    def encode(self, text):
        return [LETTERS.index(letter) for letter in text]

    def decode(self, ids):
        return "".join(LETTERS[id_] for id_ in ids)

    def _leaf(self, token, limit):
        return [(id_, 0) for id_ in self.encode(token)]

    def _fields(self):
        return {}


class Rows:
    def __init__(self, letters):
        self.letters = letters

    def keep(self, graphs, hypotheses):
        self.letters = self.letters[graphs]


class Bigrams(Generator):
    """The next piece depends on the graph's letter and on the piece before."""

    config = ModelConfig()

    def __init__(self, start_id, seed):
        super().__init__()
        self.start_id = start_id
        self.logits = torch.nn.Parameter(torch.randn(3, 5, 5, generator=torch.Generator().manual_seed(seed)))

    def loss(self, batch, label_smoothing=0.0):
        texts = batch.target_id.split(batch.target_length.tolist())
        previous = torch.tensor([id_ for text in texts for id_ in [self.start_id, *text[:-1].tolist()]])
        letters = batch.piece_id.repeat_interleave(batch.target_length)
        nll = -self.logits.log_softmax(-1)[letters, previous, batch.target_id]
        return Loss(nll.sum(), nll)

    def start(self, batch, hypotheses, max_length):
        return Rows(batch.piece_id)

    def step(self, previous, cache):
        return self.logits.log_softmax(-1)[cache.letters.unsqueeze(1), previous]


def model_with(special_ids=APART, members=1):
    decoding = DecodingConfig(max_length=3, length_penalty=0)
    model = Model(Bigrams(special_ids.start, seed=0), Letters(special_ids), Preprocessing(), decoding)
    model.members += [Bigrams(special_ids.start, seed) for seed in range(1, members)]
    return model


def log_probability(model, letter, text):
    probabilities = torch.stack([member.logits.detach().softmax(-1) for member in model.members]).mean(0)
    ids = [model.vocabulary.special_ids.start, *model.vocabulary.encode(text), model.vocabulary.special_ids.end]
    return sum(math.log(probabilities[letter, before, after]) for before, after in itertools.pairwise(ids))


@pytest.mark.parametrize("members", [1, 2])
@pytest.mark.parametrize("special_ids", [APART, AS_IN_BART])
def test_search_samples_and_score_give_each_text_its_probability(special_ids, members):
    model = model_with(special_ids, members)
    texts = ["".join(letters) for length in (1, 2, 3) for letters in itertools.product(LETTERS, repeat=length)]
    beams = model.generate(GRAPHS, n_best=120)
    samples = model.generate(GRAPHS, n_best=20, sample=True, temperature=2, top_p=0.9, seed=0)
    for letter, graph in enumerate(GRAPHS):
        expected = {text: pytest.approx(log_probability(model, letter, text), abs=1e-4) for text in texts}
        assert dict(beams[letter]) == expected
        assert dict(zip(texts, model.score([graph] * len(texts), texts), strict=True)) == expected
        assert [score for _, score in samples[letter]] == [expected[text] for text, _ in samples[letter]]
        assert len(samples[letter]) == 20


@pytest.mark.parametrize("special_ids", [APART, AS_IN_BART])
def test_no_repeat_forbids_neither_the_end_nor_id_0(special_ids):
    (beam,) = model_with(special_ids).generate(GRAPHS[0], n_best=120, no_repeat=1)
    assert set(dict(beam)) == {"".join(each) for length in (1, 2, 3) for each in itertools.permutations("abc", length)}


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({}, [0.2, 0.5, 0.3]),
        ({"temperature": 0.5}, [4 / 38, 25 / 38, 9 / 38]),
        ({"top_p": 0.7}, [0, 5 / 8, 3 / 8]),
        ({"temperature": 0.5, "top_p": 0.6}, [0, 1, 0]),
        ({"temperature": 1e-300}, [0, 1, 0]),
    ],
)
def test_samples_follow_the_distribution(options, shares):
    model = model_with()
    model.network.logits.data[0, APART.start, :3] = torch.tensor([0.2, 0.5, 0.3]).log()
    (samples,) = model.generate(GRAPHS[0], n_best=4000, sample=True, seed=0, **options)
    counts = Counter(text[0] for text, _ in samples)
    assert [counts[letter] / 4000 for letter in LETTERS] == pytest.approx(shares, abs=0.025)
    assert [letter in counts for letter in LETTERS] == [share > 0 for share in shares]


def test_only_samples_that_reach_the_limit_are_cut():
    (samples,) = model_with().generate(GRAPHS[0], n_best=200, sample=True, seed=0)
    assert {len(sample.text) for sample in samples} == {1, 2, 3}
    assert {len(sample.text) for sample in samples if sample.cut} == {3}
