"""The `spdda-gui` command."""

import argparse
import os
import sys
from enum import Enum
from importlib.metadata import version
from pathlib import Path

LIBRARIES_NEEDED = """SPDDA's window needs system libraries that are missing. Install them with one of:
  Debian, Ubuntu:  sudo apt install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 \\
                       libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0
  Fedora:          sudo dnf install mesa-libEGL mesa-libGL fontconfig dbus-libs libxkbcommon-x11 xcb-util-cursor \\
                       xcb-util-wm xcb-util-keysyms"""
DISPLAY_NEEDED = """SPDDA's window needs a display, and none is set. Start it from a desktop, or connect with `ssh -X`.
The `spdda` command does the same work without a window."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="spdda-gui", description="Label a hyperspectral scene, and map others.")
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "files", nargs="*", default=[], type=Path, metavar="FILE", help="a project, or scenes and their labels"
    )
    start.add_argument("--demo", action="store_true", help="open a ready project of the Indian Pines scene")
    parser.add_argument("--version", action="version", version=f"SPDDA {version('spdda')}")
    arguments = parser.parse_args()
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        sys.exit(DISPLAY_NEEDED)
    try:
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        sys.exit(f"{error}\n{LIBRARIES_NEEDED}")
    qInstallMessageHandler(_explain_failure_to_start)
    application = QApplication(["SPDDA"])
    qInstallMessageHandler(None)

    from spdda_gui.shell.launch import launch

    sys.exit(launch(application, arguments.files, demo=arguments.demo))


def _explain_failure_to_start(kind: Enum, context: object, message: str) -> None:
    """Qt aborts, with advice to reinstall, where it cannot reach the display or load its libraries."""
    print(message.splitlines()[0], file=sys.stderr)
    if kind.name == "QtFatalMsg":
        print(f"\nCheck that the display can be reached. If it can, {LIBRARIES_NEEDED}", file=sys.stderr, flush=True)
        os._exit(1)
