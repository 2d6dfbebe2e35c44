# The name of each function in a folder of code, sized for two cores.
#   graphsum train name-prediction data.corpus=FOLDER
task: {name: name-prediction}
data: {corpus: code, remove_repeats: true}
vocabulary: {size: 3000}
model:
  width: 64
  encoder: {layers: 3, feed_forward: 128, ancestor_heads: 2, sibling_heads: 2}
  decoder: {layers: 1, heads: 4, feed_forward: 128}
optimizer: {learning_rate: 0.004, warmup_steps: 50}
training: {max_epochs: 10, patience: 3}
decoding: {no_repeat: 2}
