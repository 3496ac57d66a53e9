"""A seeded random walk of agents in worktrees and clones, with git's own merge as its oracle."""
