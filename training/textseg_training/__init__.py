"""Data sets, presets, fitting and evaluation."""
