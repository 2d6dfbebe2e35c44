# Attention over adjacent nodes of the Levi graph (Koncel-Kedziorski et al., 2019).
extends: ../settings/amr.yaml
preprocessing: {levi_graph: true}
model:
  encoder: {name: gat, edges: graph, layers: 6, feed_forward: 160}
