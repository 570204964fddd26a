"""Loading the heavy libraries before they are needed."""

import importlib

MODULES = ("rasterio.features", "shapely", "scipy.ndimage")


def warm_up() -> str:
    """Returns, in words, the device that `auto` stands for."""
    for module in MODULES:
        importlib.import_module(module)
    from spdda_engine.devices import choose_device, describe_device

    return describe_device(choose_device())
