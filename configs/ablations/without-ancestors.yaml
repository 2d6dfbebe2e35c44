# AST-Trans whose heads all attend to siblings.
extends: ../code/ast-trans.yaml
model:
  encoder: {ancestor_heads: 0, sibling_heads: 8}
