# CODE-NN (Iyer et al., 2016). It has no encoder layers, so its decoder gets one more.
extends: ../settings/java.yaml
preprocessing: {all_tokens: true, max_nodes: 220}
model:
  encoder: {name: embeddings, view: tokens}
  decoder: {name: lstm, layers: 3}
