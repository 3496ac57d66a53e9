"""Talking to a remote. A commit never does."""
