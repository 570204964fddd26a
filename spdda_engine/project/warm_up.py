"""Loading the heavy libraries before they are needed."""

import importlib
import os

LIBRARIES = ("rasterio.features", "shapely", "scipy.ndimage")


def warm_up() -> str:
    """Returns, in words, the device that `auto` stands for."""
    for library in LIBRARIES:
        importlib.import_module(library)
    import torch

    return f"GPU: {torch.cuda.get_device_name()}" if torch.cuda.is_available() else f"CPU, {os.cpu_count()} cores"
