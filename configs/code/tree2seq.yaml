# Tree2Seq (Eriguchi et al., 2016).
extends: ../settings/java.yaml
model:
  encoder: {name: tree-lstm}
  decoder: {name: lstm}
