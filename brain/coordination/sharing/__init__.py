"""The side of shared claims that needs git: which lines change, and whom they meet."""
