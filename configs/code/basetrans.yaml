# BaseTrans (Ahmad et al., 2020): a Transformer over tokens.
extends: ../settings/java.yaml
preprocessing: {all_tokens: true, max_nodes: 220}
model:
  encoder: {name: transformer, view: tokens, layers: 2, feed_forward: 256}
