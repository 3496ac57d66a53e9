"""What commands share: checking input, and shaping and printing results."""
