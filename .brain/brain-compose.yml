# This project is checked by its own action: .github/workflows/check.yml
default_branch: main
invariants: [.github/workflows/check.yml]
context:
  require_seal: true
