name: brain check

on:
  pull_request:
  merge_group:

permissions: {}

jobs:
  brain-check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: true # to read the ledger's branch
      # The default branch's copy of the action, so that a pull request does not judge itself.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: .trusted
          persist-credentials: false
      - uses: ./.trusted/actions/check # zizmor: ignore[self-repository]
