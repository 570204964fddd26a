"""Step 4: see what the generator makes of the source."""
