"""The command line and the entry point of the git hooks."""
