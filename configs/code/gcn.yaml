# GCN (Kipf and Welling, 2017), one for ancestors and one for siblings.
extends: ../settings/java.yaml
model:
  encoder: {name: gcn, layers: 2, feed_forward: 320}
