# RL+Hybrid2Seq (Wan et al., 2018). The last of the six epochs is the actor-critic stage.
extends: ../settings/java.yaml
preprocessing: {all_tokens: true, max_nodes: 220}
model:
  encoder:
    name: joined
    parts:
      - {name: lstm, view: tokens, layers: 1, hidden: 80}
      - {name: tree-lstm, leaf_layers: 0}
  decoder: {name: lstm}
objective: {name: actor-critic, critic_from_epoch: 4.5, actor_from_epoch: 5}
