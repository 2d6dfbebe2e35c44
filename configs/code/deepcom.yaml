# DeepCom (Hu et al., 2018): LSTMs over the bracketed traversal.
extends: ../settings/java.yaml
model:
  encoder: {name: lstm, view: sbt, layers: 2, hidden: 64}
  decoder: {name: lstm}
