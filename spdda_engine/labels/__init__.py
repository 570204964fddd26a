"""Classes, and the rasters and regions that place them on a scene."""
