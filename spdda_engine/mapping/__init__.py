"""From a model and a scene to maps and files."""
