name: git-brain check
description: >-
  Says whether a pull request may land: claims, entries, signatures, Invariants and the guardian's
  gates. Needs a checkout that keeps its credentials, `contents: read`, `pull-requests: read`, and
  Python 3.11+ as python3.

inputs:
  base:
    description: What the change would land on. By default the pull request's present base, or the queue's.
    default: ""
  head:
    description: The change. By default the pull request's head, or the queue's.
    default: ""
  sarif:
    description: A file to write the findings to, as SARIF.
    default: ""
  github-token:
    description: To ask for the pull request's present base, and its reviews. It only reads.
    default: ${{ github.token }}
  add-ons:
    description: Packages that declare events which the pack binds, as pip takes them, one a line.
    default: ""

runs:
  using: composite
  steps:
    # From the action's own checkout, so the two are always the same release.
    # -I, and away from the work tree: nothing of the pull request is ever imported or installed.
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

    # A run that is started again repeats its event, and must see the base as it is by then.
    # So GitHub is asked for the branch, and the event's stands in by name, never by commit.
    - name: Check
      shell: bash
      env:
        BASE: ${{ inputs.base || github.event.merge_group.base_sha || format('refs/remotes/origin/{0}', github.base_ref) }}
        HEAD: ${{ inputs.head || github.event.merge_group.head_sha || github.event.pull_request.head.sha || 'HEAD' }}
        PULL_REQUEST: ${{ !inputs.base && github.event.pull_request.number || '' }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        SARIF: ${{ inputs.sarif }}
      run: |
        "$RUNNER_TEMP/git-brain/bin/python" -I -m brain check --base="$BASE" --head="$HEAD" --sarif="$SARIF" \
          ${PULL_REQUEST:+"--pull-request=$PULL_REQUEST"}
