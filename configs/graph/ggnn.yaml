# A gated GNN on the Levi graph (Beck et al., 2018).
extends: ../settings/amr.yaml
preprocessing: {levi_graph: true}
model:
  encoder: {name: ggnn, hidden: 176}
