"""Step 2: say what is where."""
