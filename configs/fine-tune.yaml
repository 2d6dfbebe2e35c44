# The bundled model, trained further on your own project.
#   graphsum mine my-project --keep-all --output pairs.jsonl
#   graphsum train fine-tune
start_from: bundled
data:
  corpus: pairs.jsonl
  split_by: file
  valid_fraction: 0.1
  test_fraction: 0.1
model: {dropout: 0.1}
optimizer: {learning_rate: 0.0005, warmup_steps: 10}
training: {batch_size: 32, name_hiding: 0.1, max_epochs: 10, metric: loss, patience: 1}
