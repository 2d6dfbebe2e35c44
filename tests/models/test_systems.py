"""What must hold for every system of both papers."""

import pytest
import torch

from graphsum.hardware import training_dtype
from graphsum.inference.search import search
from graphsum.inference.search_options import SearchOptions
from graphsum.models import GraphToSequence
from graphsum.nn import autocast
from graphsum.text.pieces import END, VocabularySizes
from graphsum.training import load_config
from graphsum.training.config import OptimizerConfig
from graphsum.training.optimizers import build_optimizers
from tests.systems import CONFIGS, SYSTEMS, Subject, tiny


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_overfits_a_tiny_set(system):
    subject, config = Subject.of(system), tiny(system)
    network, objective = subject.network.train(), config.objective.build(config.model, subject.vocabulary, 0.0)
    settings = OptimizerConfig(name="adamw", learning_rate=0.01)
    (optimizer,) = build_optimizers(torch.nn.ModuleList([network, objective]), settings, torch.float32)
    for step in range(120):
        loss, nll = objective(network, subject.batch(), step / 4)
        if nll.sum() < 1 and step > 24:  # by then every stage of the objective has run
            break
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    network.eval()
    beams = subject.search(max_length=20)
    assert [beam[0].text for beam in beams] == [graph.references[0] for graph in subject.graphs]


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_batch_changes_no_result_and_every_weight_learns(system):
    subject = Subject.of(system)
    alone = sum(subject.network(subject.batch(slice(row, row + 1)))[0] for row in range(4))
    together = subject.network(subject.batch())[0]
    torch.testing.assert_close(together, alone, atol=1e-3, rtol=1e-5)
    together.backward()
    assert [name for name, weight in subject.network.named_parameters() if weight.grad is None] == []
    places = [weight.grad.data_ptr() for weight in subject.network.parameters()]
    assert len(set(places)) == len(places)  # a shared gradient would be clipped and accumulated twice


@pytest.mark.skipif(training_dtype("auto", torch.device("cpu")) != torch.bfloat16, reason="needs bfloat16 in hardware")
@pytest.mark.parametrize("system", SYSTEMS)
def test_bfloat16_gives_nearly_the_same_loss(system):
    subject, config = Subject.of(system), tiny(system)
    objective = config.objective.build(config.model, subject.vocabulary, 0.1)
    with autocast(torch.device("cpu"), torch.bfloat16):
        loss, nll = objective(subject.network, subject.batch(), 100)
    loss.backward()
    assert all(weight.grad.isfinite().all() for weight in subject.network.parameters())
    torch.testing.assert_close(nll.sum(), subject.network(subject.batch()).nll.sum(), rtol=0.02, atol=0)


@pytest.mark.cuda
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_gpu_gives_the_loss_of_the_cpu_and_searches(system):
    subject, config, gpu = Subject.of(system), tiny(system), torch.device("cuda")
    expected = subject.network(subject.batch()).nll.sum()
    network = subject.network.to(gpu)
    torch.testing.assert_close(network(subject.batch().to(gpu)).nll.sum().cpu(), expected, rtol=2e-3, atol=0)
    beams = search([network], [subject.batch().to(gpu)], subject.vocabulary, SearchOptions(beam=2, max_length=4))
    assert len(beams) == len(subject.graphs)
    objective = config.objective.build(config.model, subject.vocabulary, 0.1).to(gpu)
    with autocast(gpu, torch.bfloat16):
        loss, _ = objective(network.train(), subject.batch().to(gpu), 100)
    loss.backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters())


@pytest.mark.parametrize("system", ["code/tree2seq", "code/transformer-sbt"])
def test_a_search_gives_the_scores_of_whole_texts(system):
    subject = Subject.of(system)
    subject.vocabulary.decode = str
    for row, beam in enumerate(subject.search(beam=3, max_length=4, length_penalty=0)):
        for text, score in beam:
            batch = subject.batch(slice(row, row + 1))
            batch.target_id = torch.tensor([*eval(text), END])
            batch.target_length = torch.tensor([len(batch.target_id)])
            assert -float(subject.network(batch).total) == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize(("kind", "main"), [("code", "ast-trans"), ("graph", "graph-transformer")])
def test_systems_have_the_same_budget_and_similar_sizes(kind, main):
    configs = {path.stem: load_config(path) for path in CONFIGS.glob(f"{kind}/*")}
    vocabulary = VocabularySizes(6100, 6000, True, 50)
    networks = {name: GraphToSequence(each.model, vocabulary) for name, each in configs.items()}
    sizes = {name: sum(weight.numel() for weight in network.parameters()) for name, network in networks.items()}
    assert len(sizes) == {"code": 17, "graph": 9}[kind]
    assert sizes == pytest.approx(dict.fromkeys(sizes, sizes[main]), rel=0.12)
    assert (
        len(
            {
                (each.data, each.training.max_epochs, each.training.batch_size, each.decoding)
                for each in configs.values()
            }
        )
        == 1
    )
