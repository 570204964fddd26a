"""The file formats that scenes and label rasters come in."""
