# The graph-state LSTM (Song et al., 2018).
extends: ../settings/amr.yaml
model:
  encoder: {name: graph-lstm}
