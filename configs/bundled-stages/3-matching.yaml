# The last stage: only the pairs whose code can tell their summary, at a falling rate.
extends: 2-likelihood.yaml
seed: 2
data: {train: train.jsonl}
objective: {name: matching, temperature: 3, weight: 6}
optimizer: {learning_rate: 0.001, schedule: inverse-sqrt}
training: {name_hiding: 0.3, max_epochs: 1}
