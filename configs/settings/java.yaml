# What all systems share in the comparison on TL-CodeSum's Java: the data, the sizes and the budget.
extends: ../tlcodesum.yaml
model:
  width: 128
  decoder: {name: transformer, layers: 2, heads: 4, feed_forward: 256}
optimizer: {learning_rate: 0.006}
training: {max_epochs: 6, max_minutes: null, validate_every: 1, patience: null}
