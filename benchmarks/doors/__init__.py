"""One module for each interface that `speed.py` times."""
