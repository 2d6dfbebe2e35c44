# Multi30k from English dependency trees to German, sized for two cores.
#   graphsum train configs/multi30k-de.yaml data.root=FOLDER
data:
  train: {path: train.en.conllu, targets: train.de}
  valid: {path: val.en.conllu, targets: val.de}
  test: {path: test.en.conllu, targets: test.de}
preprocessing: {max_target_length: 96}
vocabulary: {size: 6000}
model:
  dropout: 0.15
  encoder: {name: graph-transformer, layers: 3, feed_forward: 512}
  decoder: {layers: 2, heads: 4, feed_forward: 512}
training: {batch_size: 128, max_epochs: 8, max_minutes: 119, metric: bleu, validate_every: 2}
decoding: {beam: 5, max_length: 96}
scoring: {lowercase: true, english: false}
