import pytest
from typer.testing import CliRunner

import graphsum
from graphsum.cli import app


@pytest.fixture(scope="session")
def tiny():
    """A config for a task that trains in about a second."""

    def config(task, epochs=8, **sections):
        base = {
            "task": {"name": task},
            "data": {"workers": 1},
            "vocabulary": {"size": 300},
            "model": {
                "width": 32,
                "dropout": 0.0,
                "encoder": {"layers": 2, "feed_forward": 32, "ancestor_heads": 1, "sibling_heads": 1},
            },
            "optimizer": {"learning_rate": 0.01, "warmup_steps": 3},
            "training": {"max_epochs": epochs, "validate_every": epochs, "precision": "fp32", "device": "cpu"},
        }
        return {name: base.get(name, {}) | sections.get(name, {}) for name in base | sections}

    return config


@pytest.fixture
def command(monkeypatch):
    """Runs a command in this process, and gives the lines of its output."""
    monkeypatch.setattr(graphsum, "tune_process", lambda: None)

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout.splitlines()

    return run
