"""Everything that is particular to chest radiographs."""
