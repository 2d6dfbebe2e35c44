# AMR to English from T5-small with graph adapters, sized for 90 minutes on two cores. Needs the extra `pretrained`.
#   graphsum train amr-t5 data.root=FOLDER
extends: amr.yaml
data:
  train:
    - silver/train.txt
    - bio/train.partial.txt
    - massive/massive_amr.txt
    # Four times, or the book that it is tested on would be a twenty-fifth of the examples.
    - little-prince/train.txt
    - little-prince/train.txt
    - little-prince/train.txt
    - little-prince/train.txt
  valid: little-prince/dev.txt
  test: little-prince/test.txt
model: {backbone: google-t5/t5-small, dropout: 0.1}
optimizer: {learning_rate: 0.001, warmup_steps: 200, schedule: inverse-sqrt}
training: {batch_size: 64, renaming: 0.1, average_steps: 300, max_epochs: 4, max_minutes: 88, validate_every: 1}
