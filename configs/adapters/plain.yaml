# Adapters without a graph layer, widened to the size of the graph adapters.
extends: graph.yaml
model: {adapter: {name: plain, width: 82}}
