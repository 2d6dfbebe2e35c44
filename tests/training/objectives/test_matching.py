import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.datasets.batching import batches_by_file
from graphsum.training.examples import Examples
from graphsum.training.feeding import own_parts
from graphsum.training.processes import Processes
from graphsum.training.tasks import TASKS
from graphsum.training.tasks.base import Example

CPU = torch.device("cpu")


@pytest.fixture
def examples(toy_config, tmp_path):
    def make(*overrides):
        config = toy_config(tmp_path, "objective.name=matching", "training.label_smoothing=0", *overrides)
        data = config.load_files("train")
        task = TASKS["text"](config, TASKS["text"].fit_vocabulary(config, data))
        task.network.eval()
        return Examples(data, task, is_training=True)

    return make


def test_the_loss_equals_scoring_each_text_under_each_graph_of_its_group(examples):
    task = (training := examples("objective.weight=0.5", "objective.temperature=3")).task
    graphs = [training.dataset.graph(row) for row in range(8)]
    model = task.model(task.network)
    expected = 0.0
    for row, graph in enumerate(graphs):
        group = graphs[row - row % 4 :][:4]
        targets = [task.vocabulary.encode_target(graph.references[0])]
        batches = (task.network.transform(task.network.collate([each], model.vocabulary, targets)) for each in group)
        scores = torch.stack([-task.network.loss(batch).nll.sum() for batch in batches])
        expected += -scores[row % 4] - 0.5 * (scores / 3).log_softmax(0)[row % 4]
    batch = task.network.transform(task.collate([Example(graph, 0) for graph in graphs], is_training=True))
    torch.testing.assert_close(task.loss(task.network, batch, 0.0).total, expected)


def test_processes_and_micro_batches_keep_the_groups_and_so_the_loss(examples):
    def total(training, count):
        network = training.task.network
        shares = (own_parts(network, training, np.arange(20), Processes(CPU, rank, count)) for rank in range(count))
        return sum(training.task.loss(network, part, 0.0).total for share in shares for part in share)

    whole, divided = examples(), examples("training.micro_batches=2")
    divided.task.network.load_state_dict(whole.task.network.state_dict())
    torch.testing.assert_close(total(divided, 3), total(whole, 1))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=120), st.integers(2, 4), st.integers(1, 3))
def test_batches_hold_every_example_in_groups_that_mix_files_only_where_one_ends(files, group_size, groups):
    files, batch_size = np.array(files), group_size * groups
    batches = batches_by_file(np.arange(len(files)) % 7, files, group_size, batch_size, np.random.default_rng(0))
    assert len(batches) == -(-len(files) // batch_size)
    rows = np.concatenate([batch.reshape(-1, group_size) for batch in batches])
    assert set(rows.ravel()) == set(range(len(files)))
    assert rows.size < len(files) + group_size
    assert sum(len(set(group)) > 1 for group in files[rows]) <= len(set(files))


@pytest.mark.parametrize("override", ["training.batch_size=18", "training.batch_nodes=500"])
def test_batches_that_would_divide_a_group_are_refused(toy_config, tmp_path, override):
    with pytest.raises(InputError, match=r"multiple of objective\.group_size"):
        toy_config(tmp_path, "objective.name=matching", override)
