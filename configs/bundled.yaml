# The model that comes with graphsum. `python -m bundling FOLDER` builds the corpus, and then trains this.
data:
  train: [train.jsonl, untellable.jsonl, names.jsonl]
  valid: valid.jsonl
preprocessing: {enclosing_name: true, max_nodes: 200, max_target_length: 48}
vocabulary: {size: 8000}
model:
  dropout: 0.1
  encoder: {layers: 4, feed_forward: 768, ancestor_heads: 4, sibling_heads: 4}
  decoder: {layers: 2, heads: 4, feed_forward: 2560}
objective: {name: matching, temperature: 3, weight: 3}
optimizer: {learning_rate: 0.004, warmup_steps: 60}
training: {batch_size: 1024, name_hiding: 0.2, average_steps: 800, max_epochs: 14, metric: loss, patience: null}
decoding: {beam: 2, length_penalty: 0.5, max_length: 48, no_repeat: 3, stop_early: true, int8: true}
