"""Work off the GUI thread. A function that runs there must not touch, or hold, a widget."""
