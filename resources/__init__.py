"""Files that ship with SPDDA. Installed as `spdda_resources`."""
