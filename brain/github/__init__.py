"""Everything that is particular to GitHub: its API, our workflows, and what makes them bind."""
