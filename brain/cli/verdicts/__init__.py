"""A pull request's verdict, for a reviewer and for other tools."""
