"""Named, coloured classes."""

import colorsys
import re
from dataclasses import dataclass

# Okabe and Ito's colours, then Paul Tol's muted ones: both sets stay apart for colour-blind readers.
PALETTE = (
    "#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7",
    "#332288", "#117733", "#882255", "#999933", "#44aa99", "#aa4499", "#ddcc77",
)  # fmt: skip
GOLDEN_TURN = 0.381966


@dataclass(frozen=True, slots=True)
class LabelClass:
    id: int  # 1 to 65535; 0 is unlabelled, or no data
    name: str | None  # None where the labels give only a number
    colour: str  # "#rrggbb"

    @property
    def title(self) -> str:
        return self.name or str(self.id)


def is_colour(text: str) -> bool:
    return bool(re.fullmatch("#[0-9a-fA-F]{6}", text))


def default_colour(position: int) -> str:
    """The colour for the class at this place, from 0, in its table."""
    if position < len(PALETTE):
        return PALETTE[position]
    rgb = colorsys.hsv_to_rgb(position * GOLDEN_TURN % 1, 0.65, 0.9 - 0.2 * (position % 3))
    return "#" + bytes(round(255 * part) for part in rgb).hex()
