"""Step 5: map a scene, correct the map, score it and export it."""
