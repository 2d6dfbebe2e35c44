import pytest
import torch

import graphsum
from graphsum.inference.explanation import explain
from graphsum.inference.model import Model
from graphsum.io import from_code
from graphsum.models import DecodingConfig
from graphsum.transforms.conversion import to_data
from tests.conftest import toy_record
from tests.systems import CODE, Subject, tiny


def test_a_new_word_is_traced_to_its_node(toy_run):
    graph, words, attention, copied = explain(
        graphsum.load(toy_run), from_code(toy_record("remove", "kemup")["code"], "python")
    )
    assert words == ["Remove", "one", "kemup", "here."]
    assert graph.node_token[copied[2].argmax()] == "kemup"
    assert copied[2].max() > 0.5 > copied[1].max()  # "one" is not in the code
    torch.testing.assert_close(attention.sum(1), torch.ones(4))


@pytest.mark.parametrize("system", ["code/code-nn", "code/transformer-sbt"])
def test_attention_falls_only_on_what_the_encoder_passes_on(system):
    subject, preprocessing = Subject.of(system), tiny(system).preprocessing
    model = Model(subject.network, subject.vocabulary, preprocessing, DecodingConfig(max_length=5))
    attention = explain(model, to_data(CODE[0].graph(preprocessing.all_tokens))).attention
    torch.testing.assert_close(attention.sum(1), torch.ones(len(attention)))
    assert bool(attention[:, 0].any()) == ("sbt" in system)  # the root is no token
