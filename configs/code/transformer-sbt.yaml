# Transformer(SBT): over the bracketed traversal.
extends: ../settings/java.yaml
model:
  encoder: {name: transformer, view: sbt, layers: 2, feed_forward: 256}
training: {micro_batches: 8}
