"""Drawing and editing regions on a map. Any view can have it: see `PaintingBar`."""
