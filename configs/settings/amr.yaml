# What all systems share in the comparison on AMR.
extends: ../amr.yaml
training: {max_epochs: 4, max_minutes: null, validate_every: 1, patience: null}
