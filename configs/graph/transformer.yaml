# A Transformer over the linearized graph.
extends: ../settings/amr.yaml
preprocessing: {levi_graph: true}
model:
  encoder: {name: transformer, view: linearized, layers: 3, feed_forward: 256}
training: {micro_batches: 2}
