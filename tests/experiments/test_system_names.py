from pathlib import Path

import pytest

from graphsum.experiments.system_names import system_name


@pytest.mark.parametrize(
    ("folders", "name"),
    [
        ("gcn/0 gcn/1", "gcn"),
        ("gcn/42", "gcn"),
        ("gcn/seed0 gcn/seed1", "gcn"),
        ("gcn/seed=1", "gcn"),
        ("gcn/run-1 gcn/run-2", "gcn"),
        ("gcn/version_0 gcn/version_1", "gcn"),
        ("gcn/2026-01-02/10-30-00 gcn/2026-01-03/09-00-00", "gcn"),
        ("0/gcn 1/gcn", "gcn"),
        ("gcn-seed-3", "gcn"),
        ("gcn-1 gcn-2", "gcn"),
        ("gcn_run1 gcn_run2", "gcn"),
        ("gcn-128/0 gcn-128/1", "gcn-128"),
        ("gcn-128", "gcn-128"),
        ("code2seq/0", "code2seq"),
    ],
)
def test_a_system_is_named_without_the_numbers_of_its_runs(folders, name):
    assert system_name([Path("runs", folder) for folder in folders.split()]) == name
