"""Loading the heavy libraries before they are needed."""

import ctypes
import importlib
import importlib.util
import os
import sys
from pathlib import Path

MODULES = ("rasterio.features", "shapely", "scipy.ndimage")


def warm_up() -> str:
    """Returns, in words, the device that `auto` stands for."""
    for module in MODULES:
        importlib.import_module(module)
    _link_torch()
    from spdda_engine.devices import choose_device, describe_device

    return describe_device(choose_device())


def _link_torch() -> None:
    """Python stops every thread while it links a library, which for torch is a visible stall. A C call does not.

    A GPU build is left alone, since it has to link its libraries in an order of its own.
    """
    spec = importlib.util.find_spec("torch")
    if sys.platform == "linux" and spec and spec.origin:
        folder = Path(spec.origin).with_name("lib")
        if not any((folder / name).exists() for name in ("libtorch_cuda.so", "libtorch_hip.so", "libtorch_xpu.so")):
            ctypes.CDLL(None).dlopen(os.fsencode(folder / "libtorch_cpu.so"), os.RTLD_NOW)
