"""Getting git to run our hooks beside everyone else's, and keeping it so."""
