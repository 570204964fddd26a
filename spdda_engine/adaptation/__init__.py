"""Bringing any sensor's spectra to the bands and calibration that a model knows."""
