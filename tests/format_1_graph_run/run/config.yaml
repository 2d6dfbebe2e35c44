output: run
seed: 0
start_from:
data:
  root: .
  train:
  - path: graphs.jsonl
    targets: []
    format:
    start: 0
    stop:
  valid:
  - path: graphs.jsonl
    targets: []
    format:
    start: 0
    stop:
  test:
  - path: graphs.jsonl
    targets: []
    format:
    start: 0
    stop:
  corpus: []
  split_by:
  valid_fraction: 0.05
  test_fraction: 0.05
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
  size: 290
model:
  width: 8
  dropout: 0.1
  token_dropout: 0.0
  encoder:
    name: graph-transformer
    layers: 1
    feed_forward: 8
    heads: 2
    relation_width: 4
    relation_layers: 1
    label_width: 4
    max_path_length: 8
    role_features: true
    attention_dropout: 0.0
    max_nodes: 2000
    max_paths: 250000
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
  learning_rate: 0.03
  betas:
  - 0.9
  - 0.98
  epsilon: 1e-08
  weight_decay: 0.1
  warmup_steps: 2
  schedule: constant
  clip_norm: 1.0
training:
  batch_size: 6
  micro_batches: 1
  label_smoothing: 0.1
  renaming: 0.0
  name_hiding: 0.0
  average_steps: 500
  max_epochs: 10
  max_steps:
  max_minutes:
  validate_every: 10
  metric: loss
  patience: 10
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
