# AST-Trans(SBT): tree-structured attention over the bracketed traversal.
extends: ../settings/java.yaml
model:
  encoder: {name: ast-trans, view: sbt, layers: 2, feed_forward: 256}
training: {micro_batches: 4}
