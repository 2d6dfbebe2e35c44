# What all systems share in the comparison on AMR.
extends: ../amr.yaml
model:
  width: 128
  dropout: 0.1
  decoder: {feed_forward: 256}
optimizer: {learning_rate: 0.006, warmup_steps: 40}
training: {max_epochs: 4, max_minutes: null, validate_every: 1, patience: null}
