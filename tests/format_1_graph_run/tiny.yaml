output: run
data: {train: graphs.jsonl, valid: graphs.jsonl, test: graphs.jsonl, workers: 1}
vocabulary: {size: 290}
model:
  width: 8
  encoder: {name: graph-transformer, layers: 1, feed_forward: 8, heads: 2, relation_width: 4, label_width: 4}
  decoder: {layers: 1, feed_forward: 8, heads: 2}
optimizer: {learning_rate: 0.03, warmup_steps: 2}
training: {batch_size: 6, max_epochs: 10, validate_every: 10, metric: loss, device: cpu, precision: fp32}
decoding: {max_length: 20}
