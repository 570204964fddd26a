"""The two ways in which work ends early."""


class SpddaError(Exception):
    """A fault that the user can mend. The message names the file, the cause and the remedy."""


class Stopped(Exception):
    """The user stopped a job that has no partial result."""
