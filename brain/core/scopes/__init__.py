"""What a claim can be about, and when two such things meet."""
