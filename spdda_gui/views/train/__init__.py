"""Step 3: train a model, and watch it learn."""
