"""Sizes well above what analysts bring. Beyond them, work is refused before it starts."""

from spdda_engine.errors import SpddaError

MOST_PIXELS = 2**30  # in a scene or a map
MOST_BANDS = 2500
MOST_CLASSES = 2000  # that are trained or assessed
LARGEST_ID = 65535
LARGEST_MODEL = 2**30  # bytes
LARGEST_PROJECT = 8 * 2**30  # bytes, unpacked


def check_size(name: str, shape: tuple[int, int], bands: int = 1) -> None:
    if shape[0] * shape[1] > MOST_PIXELS:
        raise SpddaError(f"{name} has more than {MOST_PIXELS:,} pixels. Cut it into parts, and open those.")
    if bands > MOST_BANDS:
        raise SpddaError(
            f"{name} has {bands:,} bands, and SPDDA takes at most {MOST_BANDS:,}. "
            "Check that its axes are in the right order, or average neighbouring bands."
        )


def check_classes(name: str, count: int) -> None:
    if count > MOST_CLASSES:
        raise SpddaError(
            f"There are {count:,} different values in {name}, and SPDDA takes at most {MOST_CLASSES:,} classes. "
            "Check that they are classes, and not measurements or the numbers of fields."
        )
