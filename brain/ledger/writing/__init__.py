"""Changing the ledger on the remote. A commit only reads, and imports none of this."""
