# A GCN under a biLSTM (Damonte and Cohen, 2019).
extends: ../settings/amr.yaml
model:
  encoder: {name: syntactic-gcn, lstm_layers_above: 2, hidden: 80}
