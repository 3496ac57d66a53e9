name: brain supervisor

on:
  schedule:
    # Off the hour, when GitHub drops the most runs.
    - cron: "23 * * * *"
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: brain-supervisor
  cancel-in-progress: false

jobs:
  supervise:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # to push the ledger's branch
      actions: write # to start a pull request's check again
      pull-requests: read # to find the open ones
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: true
      # actionlint does not read the newer `$/` form yet.
      - uses: ./actions/supervisor # zizmor: ignore[self-repository]
        with:
          telegram-token: ${{ secrets.BRAIN_TELEGRAM_TOKEN }}
          telegram-chat-id: ${{ secrets.BRAIN_TELEGRAM_CHAT_ID }}
          telegram-users: ${{ secrets.BRAIN_TELEGRAM_USERS }}
          signing-key: ${{ secrets.BRAIN_SIGNING_KEY }}
