# WebNLG 2017 from T5-small with graph adapters, sized for 90 minutes on two cores. Needs the extra `pretrained`.
#   graphsum train webnlg-t5
extends: webnlg.yaml
model: {backbone: google-t5/t5-small, dropout: 0.1}
optimizer: {learning_rate: 0.001, warmup_steps: 200, schedule: inverse-sqrt}
training: {batch_size: 64, renaming: 0.25, average_steps: 300, max_epochs: 5, max_minutes: 87, validate_every: 3}
