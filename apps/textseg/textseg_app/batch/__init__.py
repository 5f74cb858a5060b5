"""Segments an archive, on this machine or on a Dask cluster."""
