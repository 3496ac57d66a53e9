"""Many sessions on one ledger while things break, and a check of the history they leave."""
