# A densely connected GCN on the Levi graph (Guo et al., 2019).
extends: ../settings/amr.yaml
preprocessing: {levi_graph: true}
model:
  encoder: {name: dcgcn}
