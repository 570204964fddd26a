"""SPDDA without its window."""
