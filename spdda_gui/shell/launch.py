"""From a bare application to a running window."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from spdda_engine.explaining import explain
from spdda_engine.project.warm_up import warm_up
from spdda_gui import dialogs
from spdda_gui.shell.window import MainWindow
from spdda_gui.workers.lane import Lane

WARM_UP_DELAY_MS = 700  # lets the first picture through first


def launch(application: QApplication, files: Sequence[Path], *, demo: bool) -> int:
    application.setStyle("Fusion")
    collector = GarbageCollector()  # left to itself, Python would collect, and so destroy widgets, in any thread
    _show_errors()
    window = MainWindow()
    window.show()
    signal.signal(signal.SIGINT, lambda *_: window.close())

    def begin() -> None:
        if window.documents.offer_recovery():
            return
        if demo:
            window.documents.open_demo()
        window.open_files(files)

    def warmed_up(device: str) -> None:
        gc.freeze()  # or each full collection would stall the window to walk through torch
        window.status.device.setText(f"Device: {device}")

    QTimer.singleShot(0, begin)
    QTimer.singleShot(WARM_UP_DELAY_MS, lambda: Lane(window).queue(warm_up, warmed_up))
    code = application.exec()
    collector.timer.stop()
    return code


def _show_errors() -> None:
    def show(error: BaseException) -> None:
        # A fault in painting would otherwise pile up messages without end.
        (explain if QApplication.activeModalWidget() else dialogs.show_error)(error)

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        QTimer.singleShot(0, lambda: show(error))

    sys.excepthook = report
