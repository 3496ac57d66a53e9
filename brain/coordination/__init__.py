"""The side of claims that needs git: asking for one, syncing, and following its work."""
