# What the bundled model's pilots and its stages in bundled-stages/ change. `python -m bundling FOLDER` builds the corpus.
data:
  train: [train.jsonl, untellable.jsonl, names.jsonl]
  valid: valid.jsonl
preprocessing: {enclosing_name: true, max_nodes: 200, max_target_length: 48}
vocabulary: {size: 8000}
model:
  dropout: 0.05
  encoder: {layers: 3, feed_forward: 512, ancestor_heads: 4, sibling_heads: 4}
  decoder: {layers: 3, heads: 4, feed_forward: 1024}
optimizer: {warmup_steps: 60}
training: {batch_size: 128, micro_batches: 2, name_hiding: 0.1, average_steps: 800, max_epochs: 6, metric: loss, patience: null}
decoding: {beam: 3, length_penalty: 0.5, max_length: 48, no_repeat: 3, stop_early: true, int8: true}
