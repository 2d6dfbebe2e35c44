# The first stage of the bundled model, from random weights. It is the pilot `combined`.
extends: ../bundled.yaml
model:
  dropout: 0.1
  encoder: {layers: 4}
  decoder: {layers: 2}
objective: {name: matching, temperature: 3, weight: 3}
training: {batch_size: 512, micro_batches: 8, name_hiding: 0.2, max_epochs: 2, validate_every: 2}
