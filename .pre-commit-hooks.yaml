# always_run: pre-commit passes no deleted files, so the hooks ask git themselves.
# verbose: it hides the output of a hook that passes, and warnings would be lost.
- id: brain-commit
  name: git-brain (commit)
  description: Refuse a commit that crosses a claim, tampers with an entry or changes an Invariant.
  entry: git-brain-hook pre-commit
  language: python
  stages: [pre-commit, pre-merge-commit, commit-msg] # again, as a later hook may stage more
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: brain-trailer
  name: git-brain (session trailer)
  description: Label each new commit with its session.
  entry: git-brain-hook trailer
  language: python
  stages: [prepare-commit-msg, commit-msg]
  always_run: true
- id: brain-push
  name: git-brain (push)
  description: Judge what a push adds to the default branch, against fresh claims.
  entry: git-brain-hook pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
- id: brain-after-commit
  name: git-brain (renewal)
  description: Renew this session's claims, and record the work that has yet to land.
  entry: git-brain-hook post-commit
  language: python
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  verbose: true
- id: brain-after-merge
  name: git-brain (merge)
  description: Audit incoming entries, free landed claims and show waiting signals.
  entry: git-brain-hook post-merge
  language: python
  stages: [post-merge, post-rewrite]
  always_run: true
  pass_filenames: false
  verbose: true
