"""Vocabulary shared by every package. Nothing here runs git."""
