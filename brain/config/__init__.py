"""The policy: what it says, where it is read from, and which copy applies."""
