"""Work in flight, as git and the disk show it: what it changes, whom it meets, and its end."""
