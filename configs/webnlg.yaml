# WebNLG 2017, sized for two cores. The first 971 test entries are the seen categories.
#   graphsum train webnlg
data: {name: webnlg, train: train, valid: dev, test: test}
preprocessing: {levi_graph: true, plain_entities: true, max_target_length: 160}
vocabulary: {size: 3000}
model:
  dropout: 0.15
  encoder: {name: graph-transformer, layers: 3, feed_forward: 512}
  decoder: {layers: 2, heads: 4, feed_forward: 512}
training: {batch_size: 96, renaming: 0.5, max_epochs: 10, max_minutes: 119, metric: bleu, validate_every: 2}
decoding: {beam: 5, max_length: 160}
scoring: {lowercase: true, tokenize: words, max_references: 3}
