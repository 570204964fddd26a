"""Where the networks run."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch

from spdda_engine.errors import SpddaError
from spdda_engine.settings import DeviceName

CPU = torch.device("cpu")
CORES = torch.get_num_threads()
CUDA_REMEDY = "install PyTorch's CUDA build for it from pytorch.org/get-started"

_this_thread = threading.local()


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


def own_stream(device: torch.device) -> AbstractContextManager[object]:
    """On CUDA, lets this thread's copies and kernels overlap those of other threads."""
    if device.type != "cuda":
        return nullcontext()
    if not hasattr(_this_thread, "stream"):  # kept, since torch caches memory for each stream apart
        _this_thread.stream = torch.cuda.Stream(device)
    _this_thread.stream.wait_stream(torch.cuda.default_stream(device))  # which brings the weights
    return torch.cuda.stream(_this_thread.stream)


def sent(values: torch.Tensor, device: torch.device) -> torch.Tensor:
    """To CUDA it goes from pinned memory, so that the thread does not wait for it."""
    pinned = device.type == "cuda" and values.device == CPU
    return values.pin_memory().to(device, non_blocking=True) if pinned else values.to(device)


def halved(size: int, least: int) -> int:
    """The next size to try, once a batch or a tile has not fitted on the GPU."""
    if size // 2 < least:
        raise SpddaError("The GPU has run out of memory. Close other programs that use it, or use the CPU.")
    return size // 2


def fast_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == CPU and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def computing_in(dtype: torch.dtype, device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)


@cache
def _cuda_works() -> bool:
    """torch also finds cards that its build has no kernels for."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
    except RuntimeError:
        return False
