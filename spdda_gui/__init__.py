"""The SPDDA window."""
