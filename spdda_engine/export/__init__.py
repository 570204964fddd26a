"""Maps and cubes as files that other tools understand."""
