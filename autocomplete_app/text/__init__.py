"""Folding, ways into a title, and highlights. Nothing here knows Django."""
