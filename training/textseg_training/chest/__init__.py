"""Training that is particular to chest radiographs."""
