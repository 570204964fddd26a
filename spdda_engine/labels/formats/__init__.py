"""The file formats that labels come in."""
