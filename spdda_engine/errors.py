"""The two ways in which work ends early."""

from collections.abc import Iterable
from typing import Literal


class SpddaError(Exception):
    """A fault that the user can mend. The message names the file, the cause and the remedy."""


class ChoiceNeeded(SpddaError):
    """Several things in a file fit. Open it again, with one of `choices` as the argument that `option` names."""

    def __init__(self, message: str, option: Literal["variable", "class_field"], choices: Iterable[str]) -> None:
        self.option, self.choices = option, tuple(choices)
        super().__init__(message, option, self.choices)  # all three, so that it can pass between processes

    def __str__(self) -> str:
        return str(self.args[0])


class Stopped(Exception):
    """The user stopped a job that has no partial result."""
