"""A pack: its format, and reading and validating it. Files come from the caller."""
