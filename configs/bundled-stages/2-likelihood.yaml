# The second stage. Without the matching objective, a CPU takes examples twice as fast.
extends: 1-start.yaml
seed: 1
objective: {name: likelihood}
training: {batch_size: 256, micro_batches: 4, validate_every: 1}
