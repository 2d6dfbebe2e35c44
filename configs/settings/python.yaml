# The same on mined Python. docs/comparing.md gives the command that mines it.
extends: java.yaml
data: {corpus: python.jsonl, split_by: file, test_fraction: 0.1}
