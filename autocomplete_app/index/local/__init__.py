"""The copy of the index that a machine keeps in arrays, and that its processes search."""
