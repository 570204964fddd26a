"""Where the networks run."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from spdda_engine.errors import SpddaError
from spdda_engine.settings import DeviceName

CPU = torch.device("cpu")
CORES = torch.get_num_threads()
CUDA_REMEDY = "install PyTorch's CUDA build for it from pytorch.org/get-started"


def choose_device(name: DeviceName = "auto") -> torch.device:
    if name == "auto":
        return torch.device("cuda" if _cuda_works() else "cpu")
    if name == "cuda" and not _cuda_works():
        raise SpddaError(f"CUDA is not available. Use the CPU or, with an NVIDIA card, {CUDA_REMEDY}.")
    if name == "mps" and not torch.backends.mps.is_available():
        raise SpddaError("Apple's MPS is not available. Use the CPU.")
    return torch.device(name)


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "cpu" and shutil.which("nvidia-smi") and not _cuda_works():
        return f"CPU (to use the NVIDIA card, {CUDA_REMEDY})"
    return device.type.upper()


@contextmanager
def cpu_threads(count: int) -> Iterator[None]:
    """Run this thread's operations on so many cores, and round denormal numbers, which are very slow, to zero.

    Small operations are best on one: shared out, each waits for the slowest core, ruinously so on a busy machine.
    """
    torch.set_flush_denormal(True)
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(CORES)
        torch.set_flush_denormal(False)


def halved(size: int, least: int) -> int:
    """The next size to try, once a batch or a tile has not fitted on the GPU."""
    if size // 2 < least:
        raise SpddaError("The GPU has run out of memory. Close other programs that use it, or use the CPU.")
    return size // 2


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


@cache
def _cuda_works() -> bool:
    """torch also finds cards that its build has no kernels for."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
    except RuntimeError:
        return False
