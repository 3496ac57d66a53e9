"""Talking to a remote. A commit never does, and imports none of this."""
