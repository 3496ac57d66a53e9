"""Sessions, claims, arbitration, landing and signals."""
