# GAT with no residuals, norms or feed-forward layers, as in the AST-Trans paper.
extends: ../code/gat.yaml
model:
  encoder: {block: false}
