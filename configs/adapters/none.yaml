# The backbone alone.
extends: graph.yaml
model: {adapter: {name: none}}
