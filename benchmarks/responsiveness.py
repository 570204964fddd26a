"""How soon the window is up, and the longest that it stands still while the demo is trained, mapped and corrected.

python benchmarks/responsiveness.py [--steps N]

It runs the real application in a fresh process, so torch's import counts. Without a display, set
QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

TARGET_MS, TICK_MS = 100, 5

Phase = tuple[str, Callable[[], bool]]  # its name, and whether it is over


def phases(window: Any, steps: int | None) -> Iterator[Phase]:
    """Each phase is set going just before it is yielded."""
    import numpy as np

    from spdda_engine.labels.regions import Region
    from spdda_engine.project import edits
    from spdda_engine.settings import Settings
    from spdda_gui.workers.lane import Lane

    session = window.session

    def choose(menu: str, title: str) -> None:
        next(action for action in window.menus[menu].actions() if action.text() == title).trigger()

    def is_idle() -> bool:
        return not session.jobs.current and not any(lane.busy for lane in lanes)

    def is_half_way() -> bool:
        update = window.views["Train"].trainer.latest
        return bool(session.project.runs or (update and 2 * update.step > update.steps))

    lanes = window.findChildren(Lane)
    yield "Opening the demo and loading torch", lambda: bool(window.status.device.text()) and is_idle()
    session.update(replace(session.project, settings=Settings(steps=steps)))
    window.go_to("Train")
    choose("Model", "Train")
    yield "Training, in the Train view", is_half_way
    window.go_to("Augmentation")
    yield "Training, in the Augmentation view", lambda: bool(session.project.runs) and is_idle()
    choose("Map", "Classify")
    yield "Classifying", lambda: bool(session.project.maps) and is_idle()
    stroke = Region(session.project.classes[0].id, np.arange(5000, 5020, dtype=np.uint32), "correction")
    session.edit("Paint", edits.add_region(session.project, session.current_scene.id, stroke))
    yield "A correction, until the map follows", lambda: bool(session.project.maps[0].uncorrected) and is_idle()


def measure(launched: float, steps: int | None) -> None:
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    application = QApplication(["SPDDA"])
    from spdda_gui.shell.launch import launch
    from spdda_gui.shell.window import MainWindow

    def ticks() -> Iterator[None]:
        window = next(one for one in application.topLevelWidgets() if isinstance(one, MainWindow))
        while not window.windowHandle().isExposed():
            yield
        print(f"The window was up after {time.time() - launched:.2f} s.\n")
        print(f"| Phase | Seconds | Longest stall, ms | Stalls over {TARGET_MS} ms |\n|---|---|---|---|")
        last = time.perf_counter()
        for name, is_over in phases(window, steps):
            gaps: list[float] = []
            while not (gaps and is_over()):
                yield
                gaps.append(time.perf_counter() - last)
                last += gaps[-1]
            long = sum(1000 * gap > TARGET_MS for gap in gaps)
            print(f"| {name} | {sum(gaps):.1f} | {1000 * max(gaps):.0f} | {long} |", flush=True)
        timer.stop()
        application.exit()
        yield

    timer, script = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer), ticks()
    timer.timeout.connect(lambda: next(script))
    timer.start()
    launch(application, [], demo=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, help="the training's length; the default recipe's if unset")
    parser.add_argument("--launched", type=float, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.launched:
        return measure(args.launched, args.steps)
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, *sys.argv, "--launched", str(time.time())]
        sys.exit(subprocess.run(command, env={**os.environ, "SPDDA_HOME": home}, check=False).returncode)


if __name__ == "__main__":
    main()
