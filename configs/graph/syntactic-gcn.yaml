# A gated GCN over a biLSTM (Bastings et al., 2017).
extends: ../settings/amr.yaml
model:
  encoder: {name: syntactic-gcn, lstm_layers_below: 2, hidden: 80}
