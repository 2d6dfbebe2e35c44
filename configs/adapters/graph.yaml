# What the graph adds to a backbone, at one short budget: a third of an epoch.
#   graphsum sweep adapters/graph adapters/plain adapters/none --output runs/adapters --set data.root=FOLDER
extends: ../amr-t5.yaml
training: {max_steps: 180, max_minutes: null}
