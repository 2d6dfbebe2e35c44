# What the graph adds to a backbone, at one shorter budget: one epoch.
#   graphsum sweep adapters/graph adapters/plain adapters/none --output runs/adapters --set data.root=FOLDER
extends: ../amr-t5.yaml
training: {max_epochs: 1, max_minutes: null}
