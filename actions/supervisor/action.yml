name: git-brain supervisor
description: >-
  One pass of the git-brain supervisor: settles what it can, and asks a human on Telegram.
  Needs a checkout that keeps its credentials, `contents: write`, and Python 3.11+ as python3.

inputs:
  telegram-token:
    description: The bot's token. Without it, questions wait in the job summary.
    default: ""
  telegram-chat-id:
    description: The chat that is asked.
    default: ""
  telegram-users:
    description: The user ids that may answer, with commas. By default a private chat's owner.
    default: ""
  telegram-api:
    description: Another Bot API server.
    default: ""
  signing-key:
    description: The private SSH key that signs answers. Needed once there is an allowed_signers.
    default: ""
  github-token:
    description: To start pull requests' checks again. Needs `actions` write and `pull-requests` read.
    default: ${{ github.token }}
  add-ons:
    description: Packages that declare events which the pack binds, as pip takes them, one a line.
    default: ""

runs:
  using: composite
  steps:
    # From the action's own checkout, so the two are always the same release.
    # -I: never import from the repository that is being supervised.
    - name: Install git-brain
      shell: bash
      env:
        SOURCE: ${{ github.action_path }}/../..
        ADD_ONS: ${{ inputs.add-ons }}
      run: |
        cd "$RUNNER_TEMP"
        printf '%s\n' "$ADD_ONS" >git-brain-add-ons.txt
        python3 -I -m venv git-brain
        git-brain/bin/python -I -m pip install --quiet --disable-pip-version-check "$SOURCE" -r git-brain-add-ons.txt

    - name: Supervise
      shell: bash
      env:
        BRAIN_TELEGRAM_TOKEN: ${{ inputs.telegram-token || env.BRAIN_TELEGRAM_TOKEN }}
        BRAIN_TELEGRAM_CHAT_ID: ${{ inputs.telegram-chat-id || env.BRAIN_TELEGRAM_CHAT_ID }}
        BRAIN_TELEGRAM_USERS: ${{ inputs.telegram-users || env.BRAIN_TELEGRAM_USERS }}
        BRAIN_TELEGRAM_API: ${{ inputs.telegram-api || env.BRAIN_TELEGRAM_API }}
        BRAIN_SIGNING_KEY: ${{ inputs.signing-key || env.BRAIN_SIGNING_KEY }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      # The log quotes sessions' text, which must not be taken for workflow commands.
      run: |
        resume=$(python3 -I -c 'import secrets; print(secrets.token_hex(16))')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        "$RUNNER_TEMP/git-brain/bin/brain" supervise 2>&1
