"""Bringing scenes and labels into the project."""
