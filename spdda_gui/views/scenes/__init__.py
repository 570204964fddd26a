"""Step 1: look at the scenes, and settle their bands."""
