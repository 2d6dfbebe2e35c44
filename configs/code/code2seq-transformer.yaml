# Code2Seq(Transformer). A leaf is a whole token.
extends: ../settings/java.yaml
preprocessing: {split_subtokens: false}
model:
  encoder: {name: code2seq-transformer, feed_forward: 192}
training: {micro_batches: 2}
