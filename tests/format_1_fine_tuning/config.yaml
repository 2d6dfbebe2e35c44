output: run
seed: 0
start_from: bundled
data:
  root: .
  train: []
  valid: []
  test: []
  corpus:
  - path: pairs.jsonl
    targets: []
    format:
    start: 0
    stop:
  split_by: file
  valid_fraction: 0.1
  test_fraction: 0.1
  language:
  cache:
  workers: 1
preprocessing:
  all_tokens: false
  split_subtokens: true
  enclosing_name: false
  max_nodes: 200
  levi_graph: false
  plain_entities: false
  max_target_length: 256
  plain_targets: false
vocabulary:
  kind: subwords
  size: 8000
model:
  width: 8
  dropout: 0.1
  token_dropout: 0.0
  encoder:
    name: ast-trans
    view: pot
    layers: 1
    feed_forward: 8
    ancestor_heads: 1
    sibling_heads: 1
    max_ancestor_distance: 10
    max_sibling_distance: 5
    attention_dropout: 0.0
  decoder:
    name: transformer
    layers: 1
    heads: 2
    feed_forward: 8
    copying: true
objective:
  name: likelihood
optimizer:
  name: muon
  learning_rate: 0.0005
  betas:
  - 0.9
  - 0.98
  epsilon: 1e-08
  weight_decay: 0.1
  warmup_steps: 10
  schedule: constant
  clip_norm: 1.0
training:
  batch_size: 32
  micro_batches: 1
  label_smoothing: 0.1
  renaming: 0.0
  name_hiding: 0.1
  average_steps: 500
  max_epochs: 2
  max_steps:
  max_minutes:
  validate_every: 1
  metric: loss
  patience: 1
  checkpoint_minutes: 5.0
  device: cpu
  precision: fp32
decoding:
  beam: 4
  max_length: 20
  length_penalty: 1.0
  no_repeat: 0
  detokenize:
scoring:
  lowercase: false
  tokenize:
  max_references:
  english: true
