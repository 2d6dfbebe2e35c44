# AST-Trans whose heads all attend to ancestors.
extends: ../code/ast-trans.yaml
model:
  encoder: {ancestor_heads: 8, sibling_heads: 0}
