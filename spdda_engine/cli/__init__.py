"""The `spdda` command."""
