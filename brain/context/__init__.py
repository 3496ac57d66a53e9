"""Entries that agents are told to trust, and the hashes that vouch for them."""
