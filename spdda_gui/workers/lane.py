"""Short work in the background: tiles, spectra, previews, opening and saving. It goes on beside a long job."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QTimer

from spdda_gui.dialogs import show_error

T = TypeVar("T")
Failed = Callable[[BaseException], object]

POLL_MS = 4
THREAD_NAME = "spdda-lane"
_threads = ThreadPoolExecutor(8, THREAD_NAME)


class _Errand(NamedTuple):
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Failed


class Lane(QObject):
    """Runs one function at a time off the GUI thread, and calls `done` or `failed` back on it, in order.

    The lane polls, so no other thread ever touches a Qt object, and it can be deleted with its parent at any time.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[_Errand] = deque()
        self._future: Future[Any] | None = None
        self._errand: _Errand | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._future is not None

    def request(self, work: Callable[[], T], done: Callable[[T], object], failed: Failed = show_error) -> None:
        """The latest request wins: it replaces those that have not started. One that has is still delivered."""
        self._waiting.clear()
        self.queue(work, done, failed)

    def queue(self, work: Callable[[], T], done: Callable[[T], object], failed: Failed = show_error) -> None:
        """Run after what is already waiting."""
        self._waiting.append(_Errand(work, done, failed))
        if not self.busy:
            self._start_next()

    def cancel(self) -> None:
        """Deliver nothing that was asked for so far."""
        self._waiting.clear()
        self._errand = None

    def _start_next(self) -> None:
        self._errand = self._waiting.popleft() if self._waiting else None
        self._future = _threads.submit(self._errand.work) if self._errand else None
        if self._future:
            self._timer.start()

    def _poll(self) -> None:
        future, errand = self._future, self._errand
        if future is None or not future.done():
            return
        self._timer.stop()
        self._start_next()
        if errand and (error := future.exception()):
            errand.failed(error)
        elif errand:
            errand.done(future.result())
