# Code-Transformer (Zügner et al., 2021).
extends: ../settings/java.yaml
preprocessing: {all_tokens: true, max_nodes: 220}
model:
  encoder: {name: code-transformer, layers: 2, feed_forward: 256}
training: {micro_batches: 2}
