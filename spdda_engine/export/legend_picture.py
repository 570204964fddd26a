"""A class map as a picture with its legend."""

import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.formats.table import rgb

SMALLEST_SIDE, LARGEST_SIDE = 800, 8000  # of the map's longer side, in the picture's pixels
TEXT_SIZE, LONGEST_TITLE, MOST_ENTRIES = 18, 80, 1000
# No one font has every script. These come with Linux, Windows and macOS.
FONTS = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf"),
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf", "ebrima.ttf"),
    *("Helvetica.ttc", "Arial Unicode.ttf"),
)
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def write_picture(class_map: ClassMap, path: Path) -> list[str]:
    """Returns notes on what could not be shown."""
    ground = _coloured(class_map)
    size = max(TEXT_SIZE, max(ground.size) // 60)
    line, entries = round(1.6 * size), class_map.classes[:MOST_ENTRIES]
    titles = [entry.title[:LONGEST_TITLE] + "…" * (len(entry.title) > LONGEST_TITLE) for entry in entries]
    runs = [_runs(title, size) for title in titles]
    per_column = max(25, ground.height // line)
    column = 2 * line + round(max((sum(font.getlength(text) for font, text in run) for run in runs), default=0))
    width = ground.width + 2 * line + column * -(-len(entries) // per_column)
    picture = Image.new("RGB", (width, max(ground.height, line * min(per_column, len(entries))) + 2 * line), "white")
    picture.paste(ground, (line, line))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((line - 1, line - 1, line + ground.width, line + ground.height), outline="grey")
    for place, (entry, run) in enumerate(zip(entries, runs, strict=True)):
        x, y = ground.width + 2 * line + place // per_column * column, line * (1 + place % per_column)
        draw.rectangle((x, y, x + size, y + size), entry.colour, "grey")
        pen = float(x + line)
        for font, text in run:
            draw.text((pen, y + 0.87 * size), text, "black", font, anchor="ls")
            pen += font.getlength(text)
    picture.save(path, "PNG")
    broken = [title for title in titles if not all(letter.isascii() or _font_with(letter) for letter in title)]
    notes = [f"No installed font has all the letters of {title}." for title in broken]
    if len(entries) < len(class_map.classes):
        notes.append(f"The legend shows the first {MOST_ENTRIES} classes.")
    return notes


def _coloured(class_map: ClassMap) -> Image.Image:
    """Enlarged or thinned by a whole factor, so that no colours mix."""
    palette = np.full((max((entry.id for entry in class_map.classes), default=0) + 1, 3), 255, np.uint8)
    for entry in class_map.classes:
        palette[entry.id] = rgb(entry.colour)
    longer = max(class_map.grid.shape)
    step, zoom = -(-longer // LARGEST_SIDE), -(-SMALLEST_SIDE // longer)
    ground = Image.fromarray(palette[class_map.ids[::step, ::step]])
    return ground.resize((ground.width * zoom, ground.height * zoom), Image.Resampling.NEAREST)


def _runs(title: str, size: int) -> list[tuple[Font, str]]:
    """The title in pieces that one font can draw. A font that has all of it keeps its letters joined and in order."""
    whole = next(
        (name for name in map(_font_with, title) if name and all(_has(name, letter) for letter in title)), None
    )
    pieces = [(whole, title)] if whole else [(name, "".join(letters)) for name, letters in groupby(title, _font_with)]
    return [((_font(name, size) if name else None) or ImageFont.load_default(size), text) for name, text in pieces]


@cache
def _font_with(letter: str) -> str | None:
    script = unicodedata.name(letter, "?").split()[0].title()
    return next((name for name in (*FONTS, f"NotoSans{script}-Regular.ttf") if _has(name, letter)), None)


@cache
def _has(name: str, letter: str) -> bool:
    font = _font(name, TEXT_SIZE, ImageFont.Layout.BASIC)  # shaping would draw something for any lone vowel sign
    return font is not None and bytes(font.getmask(letter)) != bytes(font.getmask("\U0010fffe"))


@cache
def _font(name: str, size: int, layout: ImageFont.Layout | None = None) -> Font | None:
    try:
        return ImageFont.truetype(name, size, layout_engine=layout)
    except OSError:
        return None
