"""Ranking entries against a query, by their words and, with a model, by their meaning."""
