"""The guardian decides whether a mission may go on, by the rules of a pack."""
