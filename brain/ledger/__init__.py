"""Shared state on an orphan branch. It is handed its reducer and its views."""
