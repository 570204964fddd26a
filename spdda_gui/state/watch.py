"""Telling whether something needs redrawing."""


class Watch:
    """Remembers what a part of a view was last made from. Projects and their parts are immutable, so this is cheap."""

    def __init__(self) -> None:
        self._inputs: tuple[object, ...] | None = None

    def differs(self, *inputs: object) -> bool:
        """True the first time, and when the inputs are not those of the last call. They must not be arrays."""
        last, self._inputs = self._inputs, inputs
        return inputs != last
