from benchmarks import graph_encoder
from graphsum.io import from_amr


def test_each_part_of_the_encoder_runs(monkeypatch):
    monkeypatch.setattr(graph_encoder, "BATCH", 2)
    monkeypatch.setattr(
        graph_encoder, "median_milliseconds", lambda works, rounds: {key: works[key]() or 1 for key in works}
    )
    monkeypatch.setattr(graph_encoder, "peak_megabytes", lambda work: 1)
    result = graph_encoder.compare([from_amr("(w / want-01 :ARG0 (b / boy))")] * 2)
    assert (result["nodes"], result["pairs"], len(result["milliseconds"])) == (6, 18, 6)
