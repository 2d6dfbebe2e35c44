# What `make quickstart` trains: a small model on the functions mined from Python's library and installed packages.
data:
  corpus: runs/installed.jsonl
  split_by: file
  valid_fraction: 0.02
  test_fraction: 0.02
preprocessing: {max_nodes: 120, max_target_length: 40}
vocabulary: {size: 4000}
model:
  dropout: 0.1
  encoder: {layers: 2, feed_forward: 512}
  decoder: {layers: 2, heads: 4, feed_forward: 512}
optimizer: {warmup_steps: 40}
training: {max_minutes: 7, metric: bleu-cn, validate_every: 1, patience: 4}
decoding: {max_length: 40, no_repeat: 3}
