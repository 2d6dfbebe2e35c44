"""Whether a model's summaries are true of the code: `python -m benchmarks.truth`."""
