# Code2Seq (Alon et al., 2019). A leaf is a whole token.
extends: ../settings/java.yaml
preprocessing: {split_subtokens: false}
model:
  encoder: {name: code2seq, hidden: 112}
  decoder: {name: lstm}
