"""Questions for a human, and their answers."""
