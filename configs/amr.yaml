# AMR to English on the public silver and gold sets, sized for two cores.
#   graphsum train configs/amr.yaml data.root=FOLDER
# The silver set does not download itself. With data.name=amr, this trains on the gold sets alone, which do.
data:
  train: [silver/train.txt, little-prince/train.txt, bio/train.partial.txt, massive/massive_amr.txt]
  valid: [silver/dev.txt, little-prince/dev.txt]
  test: silver/test.txt
preprocessing: {max_target_length: 128}
vocabulary: {size: 6000}
model:
  dropout: 0.15
  encoder: {name: graph-transformer, layers: 3, feed_forward: 512}
  decoder: {layers: 2, heads: 4, feed_forward: 512}
training: {batch_size: 128, renaming: 0.25, max_epochs: 6, max_minutes: 119, metric: bleu, validate_every: 2}
decoding: {beam: 5, max_length: 128, detokenize: en}  # Little Prince's sentences are tokenised
scoring: {lowercase: true}
