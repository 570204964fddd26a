"""The nominal band tables of well-known sensors."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from spdda_engine.arrays import Mask
from spdda_engine.scene.bands import Bands


@cache
def nominal_bands() -> dict[str, Bands]:
    sensors = tomllib.loads((files("spdda_resources") / "sensors" / "nominal.toml").read_text(encoding="utf-8"))
    return {name: _bands(sensors.get(entry.get("like"), {}) | entry) for name, entry in sensors.items()}


def _bands(sensor: dict[str, Any]) -> Bands:
    parts = sensor["spectrometers"]
    centres = np.concatenate([np.linspace(*part[:3]) for part in parts]).round(2)
    widths = np.array([width for part in parts for width in part[3:] * part[2]])
    good, kept = (_outside(sensor.get(key, []), len(centres)) for key in ("bad", "without"))
    return Bands(good[kept], centres[kept], widths[kept] if len(widths) else None)


def _outside(ranges: list[list[int]], count: int) -> Mask:
    return np.array([not any(first <= band <= last for first, last in ranges) for band in range(1, count + 1)])
