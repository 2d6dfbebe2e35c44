# The local Graph-Transformer (Shi et al., 2021).
extends: ../settings/java.yaml
model:
  encoder: {name: local-transformer, layers: 2, feed_forward: 192}
