# API+CODE (Hu et al., 2018): one LSTM over tokens and one over calls.
extends: ../settings/java.yaml
preprocessing: {all_tokens: true, max_nodes: 220}
model:
  encoder:
    name: joined
    parts:
      - {name: lstm, view: tokens, layers: 1, hidden: 80}
      - {name: lstm, view: calls, layers: 1, hidden: 48}
  decoder: {name: lstm}
