# The Dual Model (Wei et al., 2019).
extends: ../settings/java.yaml
preprocessing: {all_tokens: true, max_nodes: 220}
model:
  encoder: {name: lstm, view: tokens, layers: 2, hidden: 64}
  decoder: {name: lstm}
objective: {name: dual}
