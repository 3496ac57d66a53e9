"""Whose SSH signature counts, making one, and checking one."""
