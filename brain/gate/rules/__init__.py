"""One file for each thing that the gate refuses. `gate/check.py` calls them all."""
