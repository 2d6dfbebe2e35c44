# Transformer(POT): over the nodes in pre-order.
extends: ../settings/java.yaml
model:
  encoder: {name: transformer, view: pot, layers: 2, feed_forward: 256}
