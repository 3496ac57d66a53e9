"""What each operation does to the ledger: pure functions of state, caller and time."""
