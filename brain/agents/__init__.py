"""The fronts for coding agents. This level decides; a client's own package only translates."""
