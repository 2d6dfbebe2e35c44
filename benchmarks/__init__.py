"""Scripts that measure graphsum. Run one as `python -m benchmarks.NAME`; it saves into benchmarks/results."""
