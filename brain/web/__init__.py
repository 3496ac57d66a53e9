"""The local page, and the JSON routes behind it."""
