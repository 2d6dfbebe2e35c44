# A label for each graph, sized for two cores. POJ-104, and any folder with a subfolder for each label, is a corpus.
#   graphsum train classification
#   graphsum train classification data.corpus=FOLDER
task: {name: classification}
data: {name: poj104, corpus: poj104, remove_repeats: true, valid_fraction: 0.2, test_fraction: 0.2}
preprocessing: {split_subtokens: false}   # a split would drop the signs in a string such as "%.2f"
vocabulary: {size: 4000}
model:
  width: 64
  encoder: {layers: 3, feed_forward: 128, ancestor_heads: 2, sibling_heads: 2}
optimizer: {learning_rate: 0.004, warmup_steps: 50}
training: {max_epochs: 6, patience: 3}
