# The Graph Transformer (Cai and Lam, 2020).
extends: ../settings/amr.yaml
model:
  encoder: {name: graph-transformer, layers: 3, feed_forward: 256}
