# Tree2Seq (Eriguchi et al., 2016).
extends: ../settings/java.yaml
model:
  encoder: {name: tree-lstm, hidden: 80}
  decoder: {name: lstm}
