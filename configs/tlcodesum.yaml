# TL-CodeSum's Java methods without their training split, sized for an hour on two cores.
#   graphsum train configs/tlcodesum.yaml data.root=FOLDER
data:
  train:
    - valid.token.code
    - {path: test.token.code, stop: 5714}
  valid: {path: test.token.code, start: 5714, stop: 6714}
  test: {path: test.token.code, start: 6714}
training:
  max_minutes: 59
