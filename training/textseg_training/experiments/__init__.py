"""The two papers' comparisons and ablations."""
