# A label for each node of a tree, sized for two cores. For other graphs, add model.encoder.name=graph-transformer.
#   graphsum train node-classification data.corpus=FILE
task: {name: node-classification}
data: {corpus: nodes.jsonl, valid_fraction: 0.1, test_fraction: 0.1}
vocabulary: {size: 2000}
model:
  width: 64
  encoder: {layers: 3, feed_forward: 128, ancestor_heads: 2, sibling_heads: 2}
optimizer: {learning_rate: 0.004, warmup_steps: 50}
training: {max_epochs: 30, patience: 5}
