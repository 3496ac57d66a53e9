"""One worktree with its policy, its identity and its ledger."""
