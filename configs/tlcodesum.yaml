# TL-CodeSum's Java methods without their training split, sized for two cores.
#   graphsum train tlcodesum
data:
  name: tlcodesum
  train:
    - valid.token.code
    - {path: test.token.code, stop: 5714}
  valid: {path: test.token.code, start: 5714, stop: 6714}
  test: {path: test.token.code, start: 6714}
preprocessing: {max_nodes: 150, max_target_length: 48}
vocabulary: {size: 6000}
model:
  encoder: {layers: 2, feed_forward: 512}
optimizer: {warmup_steps: 40}
training: {max_epochs: 16, max_minutes: 59, validate_every: 2}
decoding: {max_length: 48}
