"""Sessions, claims and signals as the ledger stores them, and the pure rules that change them."""
