# The setting of "Graph Transformer" (Cai and Lam, AAAI 2020) for English to Czech. It needs a GPU and the full data:
# docs/data.md says where that is published.
#   graphsum train configs/paper-en-cs.yaml data.root=FOLDER
data:
  train: train.txt
  valid: dev.txt
  test: test.txt
preprocessing: {max_target_length: 256}
vocabulary: {size: 16000}
model:
  width: 512
  dropout: 0.2
  token_dropout: 0.33
  encoder:
    name: graph-transformer
    layers: 4
    feed_forward: 1024
    heads: 8
    relation_width: 512
    relation_layers: 2
    label_width: 100
    role_features: false
    attention_dropout: 0.2
  decoder: {layers: 4, heads: 8, feed_forward: 1024}
optimizer:
  name: adamw
  learning_rate: 7.0e-4  # the peak, 1 / sqrt(width · warm-up steps)
  betas: [0.9, 0.999]
  weight_decay: 0.0
  warmup_steps: 4000
  schedule: inverse-sqrt
training: {batch_size: 128, label_smoothing: 0.0, average_steps: 0, max_epochs: 500, patience: 20, metric: bleu}
decoding: {beam: 8, length_penalty: 0.6, max_length: 256}
scoring: {lowercase: false, english: false}
