"""Scenes: their grids, bands and pixels, and one reader for each format."""
