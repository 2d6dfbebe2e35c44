"""The graph that flows through graphsum, and the algorithms on it."""
