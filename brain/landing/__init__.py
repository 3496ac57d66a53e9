"""Bringing work into its target, tested, and the target into work. It runs a project's commands."""
