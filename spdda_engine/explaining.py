"""What to tell the user of an error. One that they cannot mend goes to the log."""

import logging
import re
from contextlib import ExitStack, closing, suppress
from logging.handlers import RotatingFileHandler

from spdda_engine import home
from spdda_engine.errors import SpddaError

LOG_BYTES = 2**20
NO_MEMORY = r"can't allocate memory|not enough memory|out of memory"  # torch says so in a RuntimeError


def explain(error: BaseException) -> str:
    if isinstance(error, SpddaError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'}: {error.strerror}. Check the file's place, its permissions and the disk."
    if isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and re.search(NO_MEMORY, str(error))):
        return "There is not enough memory for this. Close other programs, or use a smaller scene or batch size."
    _log(error)
    return f"Something went wrong that SPDDA did not expect. Your work is safe.\nDetails are in {home.log_file()}"


def _log(error: BaseException) -> None:
    """The file is open only meanwhile, since other processes share it. Without it, standard error is the log."""
    logger = logging.getLogger("spdda")
    with ExitStack() as cleanup:
        with suppress(OSError):
            home.folder().mkdir(parents=True, exist_ok=True)
            file = RotatingFileHandler(home.log_file(), maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            logger.addHandler(cleanup.enter_context(closing(file)))
            cleanup.callback(logger.removeHandler, file)
        logger.error("Unexpected error", exc_info=error)
