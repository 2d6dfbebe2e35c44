# AST-Trans (Tang et al., 2022).
extends: ../settings/java.yaml
model:
  encoder: {name: ast-trans, layers: 2, feed_forward: 256}
