"""Everything that is particular to Telegram."""
