"""The networks and losses of SPDDA. Needs only torch."""
