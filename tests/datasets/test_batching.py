import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphsum.datasets import batches_by_size


@given(st.lists(st.integers(1, 200), max_size=300), st.integers(1, 9), st.booleans())
def test_every_example_is_in_exactly_one_batch(sizes, batch_size, shuffled):
    batches = batches_by_size(np.array(sizes), batch_size, np.random.default_rng(0) if shuffled else None)
    assert sorted(row for batch in batches for row in batch) == list(range(len(sizes)))
    assert len(batches) == -(-len(sizes) // batch_size)


def test_batches_need_little_padding():
    random = np.random.default_rng(0)
    sizes = random.integers(1, 200, 4096)
    assert sum(sizes[batch].max() * len(batch) for batch in batches_by_size(sizes, 32, random)) < 1.1 * sizes.sum()
