# A misused variable in each function of a folder of code, sized for two cores.
#   graphsum train variable-misuse data.corpus=FOLDER
task: {name: variable-misuse}
data: {corpus: code, remove_repeats: true}
vocabulary: {size: 2000}
model:
  width: 64
  encoder:
    layers: 4
    feed_forward: 128
    ancestor_heads: 2
    sibling_heads: 2
    extra_relations: [{name: same-name, heads: 2}, {name: data-flow}, {name: control-flow}]
optimizer: {learning_rate: 0.004, warmup_steps: 50}
training: {max_epochs: 6, patience: 3}
