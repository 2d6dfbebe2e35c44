output: run
data: {corpus: pairs.jsonl, split_by: content, valid_fraction: 0.15, test_fraction: 0.15, workers: 1}
vocabulary: {size: 290}
model:
  width: 8
  encoder: {layers: 1, feed_forward: 8, ancestor_heads: 1, sibling_heads: 1}
  decoder: {layers: 1, feed_forward: 8, heads: 2}
optimizer: {learning_rate: 0.03, warmup_steps: 2}
training: {batch_size: 8, max_epochs: 20, validate_every: 10, metric: loss, device: cpu, precision: fp32}
decoding: {max_length: 20}
