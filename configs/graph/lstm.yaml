# LSTMs over the linearized graph (Konstas et al., 2017).
extends: ../settings/amr.yaml
preprocessing: {levi_graph: true}
model:
  encoder: {name: lstm, view: linearized, layers: 2, hidden: 96}
  decoder: {name: lstm}
