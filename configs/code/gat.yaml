# GAT (Veličković et al., 2018).
extends: ../settings/java.yaml
model:
  encoder: {name: gat, layers: 2, feed_forward: 384}
