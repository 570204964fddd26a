"""One view for each step of the work."""
