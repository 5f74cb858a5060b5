"""Reads what a report asserts, in stages: sentences, terms, phrases, certainty, places."""
