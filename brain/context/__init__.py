"""What agents are told to trust: entries, the seals that vouch for them, search and bundles."""
