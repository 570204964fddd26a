"""How good a map, or an augmentation, is."""
