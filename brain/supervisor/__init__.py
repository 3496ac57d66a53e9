"""What to do next, and asking a human on Telegram. It writes the ledger and nothing else."""
