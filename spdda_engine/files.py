"""Reading and writing files so that every fault is a plain message, and nothing is left half written."""

import os
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from spdda_engine.errors import SpddaError, Stopped


def check_input(path: Path) -> None:
    with reading(path):
        if not path.exists():
            raise SpddaError(f"{path} does not exist. Check the name and the folder.")
        if not path.is_file():
            raise SpddaError(f"{path} is a folder or a device. Choose a file.")
        if not path.stat().st_size:
            raise SpddaError(f"{path.name} is empty. Copy or download it again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame the file for whatever goes wrong inside: parsers raise all kinds of error at a damaged one."""
    try:
        yield
    except (SpddaError, Stopped):
        raise
    except PermissionError as error:
        raise SpddaError(f"{error.filename or path} may not be read. Check its permissions.") from error
    except MemoryError as error:
        raise SpddaError(f"{path.name} does not fit in memory. Cut out a part, or save it as GeoTIFF.") from error
    except Exception as error:
        raise SpddaError(
            f"{path.name} cannot be read ({_cause(error)}). It may be damaged or cut off: copy or export it again."
        ) from error


def state_of(path: Path) -> tuple[int, int] | None:
    """Differs once the file is changed. None if it is out of reach."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def watch(path: Path) -> Callable[[], AbstractContextManager[None]]:
    """Like `reading`, for later reads of an open file: they also fail once it is gone or has changed."""

    @contextmanager
    def unchanged() -> Iterator[None]:
        with reading(path):
            if (now := state_of(path)) != opened:
                fault = "was changed or cut short" if now else "was moved or deleted"
                raise SpddaError(f"{path.name} {fault} after it was opened. Open it again.")
            yield

    opened = state_of(path)
    return unchanged


def beside(path: Path, *names: str) -> list[Path]:
    """The files of these names in the same folder, in any letter case, in the order of the names."""
    order = {name.casefold(): place for place, name in reversed(list(enumerate(names)))}
    found = [path.with_name(entry.name) for entry in os.scandir(path.parent) if entry.name.casefold() in order]
    return sorted(filter(Path.is_file, found), key=lambda file: (order[file.name.casefold()], file.name not in names))


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether it is one of the files, under any name or link."""
    return path.exists() and any(Path(file).exists() and path.samefile(file) for file in files)


def check_output(path: Path | str, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an unusable output before the work starts."""
    path = Path(path)
    with _writing(path):
        if not path.parent.is_dir():
            raise SpddaError(f"{path} cannot be written: the folder {path.parent} does not exist. Create it first.")
        if path.exists() and not path.is_file():
            raise SpddaError(f"{path} is a folder or a device. Give the name of a file.")
        if is_among(path, inputs):
            raise SpddaError(f"{path} is an input of this work, and is never replaced. Choose another name.")
        if path.exists() and not overwrite:
            raise SpddaError(f"{path} already exists. Choose another name, or replace it with --overwrite.")
        tempfile.TemporaryFile(dir=path.parent).close()  # permissions alone do not tell, on Windows or a share


def discard(path: Path) -> None:
    """Delete a file that would do no harm if it stayed."""
    with suppress(OSError):
        path.unlink()


def make_folder(path: Path) -> None:
    with _writing(path):
        if path.exists() and not path.is_dir():
            raise SpddaError(f"{path} is a file. Give the name of a folder.")
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def atomic(path: Path | str, *, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft of the same name in a hidden folder, and put it in place once it is whole.

    Sidecars written beside the draft follow it. The `stale` ones go first, so that an old sidecar never describes
    a new file, even after a crash. So do the drafts that a kill has left of this file.
    """
    path = Path(path)
    prefix = f".spdda-{zlib.crc32(os.fsencode(path.name)):08x}-"
    folder = path.with_name(prefix + uuid.uuid4().hex[:8])
    with _writing(path), ExitStack() as cleanup:
        for abandoned in path.parent.glob(f"{prefix}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        folder.mkdir()  # not a temporary directory, whose files only their owner could read on Windows
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        draft = folder / path.name
        yield draft
        written = [draft, *(file for file in folder.iterdir() if file != draft)]
        for file in written:
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        if path.exists():
            os.close(os.open(path, os.O_RDWR))  # a locked or protected file must keep its sidecars
        for sidecar in stale:
            sidecar.unlink(missing_ok=True)
        for file in written:
            file.replace(path.with_name(file.name))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpddaError(
            f"{path} cannot be written ({_cause(error)}). Choose a writable folder with free space, "
            "and close any program that has the file open."
        ) from error


def _cause(error: BaseException) -> str:
    text = getattr(error, "strerror", None) or str(error.__cause__ or error) or type(error).__name__
    return " ".join(text.split())[:200].rstrip(".")
