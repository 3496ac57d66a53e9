"""Each command turns parsed arguments into a report."""
