name: brain check

on:
  pull_request:
    # A change of base is `edited`. Filter out no edit with `if:`: a skipped job counts as green.
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions: {}

jobs:
  brain-check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: read # to ask for the base as it is now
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
