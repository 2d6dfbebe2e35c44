# What all systems share in the comparison on Multi30k, from English dependency trees to German.
extends: ../multi30k-de.yaml
training: {max_epochs: 4, max_minutes: null, validate_every: 1, patience: null}
