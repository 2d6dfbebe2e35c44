# The setting of "AST-Trans" (Tang et al., ICSE 2022) for its Java set. It needs a GPU and the full data:
# docs/data.md says where that is published.
#   graphsum train configs/paper-java.yaml
data:
  name: tlcodesum
  language: java
  train: train.token.code
  valid: valid.token.code
  test: test.token.code
preprocessing: {split_subtokens: true, max_nodes: 200, max_target_length: 30, plain_targets: true}
vocabulary: {kind: words, size: 30000}
model:
  width: 256
  dropout: 0.2
  encoder:
    layers: 4
    feed_forward: 2048
    ancestor_heads: 1
    sibling_heads: 7
    max_ancestor_distance: 10
    max_sibling_distance: 5
    attention_dropout: 0.2
  decoder: {layers: 4, heads: 8, feed_forward: 2048, copying: false}
optimizer:
  name: adamw
  learning_rate: 1e-3
  betas: [0.9, 0.999]
  epsilon: 1e-6
  weight_decay: 0.0
  warmup_steps: 0
  schedule: constant
  clip_norm: null
training:
  batch_size: 128
  label_smoothing: 0.1
  average_steps: 0
  max_epochs: 500
  patience: 20
  metric: bleu-ncs
decoding: {beam: 1, max_length: 30, no_repeat: 0}
