"""Time the Scenes and Labels views on a generated scene, through the real window.

    python -m benchmarks.workbench [--rows 10000 --cols 2000 --bands 224] [--interleave bil]

The sizes in brackets make a 9 GB flight line. For each piece of work, the table gives the time until its result is
on the screen, and the longest time for which the GUI thread did not answer.
"""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication
from spectral import envi

from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.labels.regions import split_into_fields
from spdda_engine.project import edits
from spdda_engine.project.storage import save_project
from spdda_engine.project.warm_up import warm_up
from spdda_gui.shell.window import MainWindow
from spdda_gui.widgets.map.tool import Pointer
from spdda_gui.widgets.map.viewport import Viewport
from spdda_gui.workers.lane import Lane

CLASSES = tuple(LabelClass(number + 1, None, default_colour(number)) for number in range(8))
START = (
    "from PySide6.QtWidgets import QApplication; app = QApplication([]);"
    "from spdda_gui.shell.launch import MainWindow; window = MainWindow(); window.show(); app.processEvents();"
    "import os; os._exit(0)"
)


def fields(rows, cols):
    """A class for each pixel, in 100 × 100 fields of which no two alike touch."""
    down, across = np.ogrid[:rows, :cols]
    return ((down * 100 // rows * 3 + across * 100 // cols) % 8 + 1).astype(np.uint8)


def write_scene(path, ids, bands, interleave):
    random, wavelengths = np.random.default_rng(0), np.linspace(420, 2400, bands)
    spectra = (3000 + 2000 * np.sin(wavelengths / random.uniform(150, 900, (9, 1)))).astype(np.int16)
    noise = random.integers(-40, 40, (2 * ids.shape[1], bands), np.int16)
    header = {"wavelength": wavelengths.tolist()}
    image = envi.create_image(str(path), header, shape=(*ids.shape, bands), dtype=np.int16, interleave=interleave)
    cube = image.open_memmap(writable=True)
    for row, line in enumerate(ids):
        cube[row] = spectra[line] + noise[row * 37 % len(line) :][: len(line)]
    cube.flush()


class Stopwatch:
    def __init__(self, window):
        self.window, self.ticks = window, []
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.ticks.append(time.perf_counter()))
        self.timer.start()

    def settle(self):
        lanes = True
        while lanes:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            lanes = self.window.session.jobs.current or any(lane.busy for lane in self.window.findChildren(Lane))
        QApplication.processEvents()

    @contextmanager
    def timing(self, title, repeats=1):
        self.settle()
        self.ticks = [time.perf_counter()]
        yield
        self.settle()
        self.ticks.append(time.perf_counter())
        figures = (self.ticks[-1] - self.ticks[0]) / repeats, max(np.diff(self.ticks))
        print(f"{title:48}", *(f"{1000 * seconds:9.0f}" for seconds in figures), flush=True)


def stroke(canvas, x, y):
    canvas.tool.press(Pointer(x, y))
    canvas.tool.drag(Pointer(x + 30, y + 10))
    canvas.tool.release(Pointer(x + 30, y + 10))


def work_through(window, scene, ids):
    watch, session, view = Stopwatch(window), window.session, window.views["Labels"]
    timing, canvas, (y, x) = watch.timing, view.map.canvas, np.array(ids.shape) / 2
    tools = {action.text(): action for action in view.tools.actions()}
    with timing("Open the scene, to its whole picture"):
        window.open_files([scene])
    window.go_to("Labels")
    with timing("Zoom to a 512 × 512 view"):
        canvas.set_viewport(Viewport(x, y, min(canvas.width(), canvas.height()) / 512))
    with timing("Pan by 40 pixels", 10):
        for _ in range(10):
            canvas.set_viewport(canvas.viewport.panned(QPointF(0, 40), canvas.grid))
            watch.settle()
    y = canvas.viewport.y
    tools["Brush"].trigger()
    for number in range(2):
        session.edit("Add a class", edits.add_class(session.project, CLASSES[number]))
        session.choose_class(number + 1)
        with timing("Brush stroke"):
            stroke(canvas, x + 60 * number, y)
    with timing("Switch the live preview on"):
        view.preview.switch.trigger()
    with timing("Brush stroke, to the new preview"):
        stroke(canvas, x - 60, y + 50)
    with timing("Wand, to the new preview"):
        view.tools.editor.grow_from(int(y), int(x))
    view.preview.switch.trigger()

    regions, entry = split_into_fields(ids), session.current_scene
    with timing(f"Take {len(regions):,} regions, wall to wall"):
        pairing = dict.fromkeys(CLASSES) | {CLASSES[0]: 1, CLASSES[1]: 2}
        session.edit("Import", edits.import_regions(session.project, entry.id, regions, pairing, "training"))
    with timing("Spectrum under the cursor", 20):
        for number in range(20):
            canvas.hovered.emit((int(y), int(x) + number))
            watch.settle()
    for tool in ("Brush", "Eraser", "Select"):
        tools[tool].trigger()
        with timing(f"{tool} among them"):
            stroke(canvas, x, y + 20)
    with timing("Undo"):
        session.undo()
    path = scene.with_name("all.spdda-project")
    with timing("Save the project"):
        Lane(window).queue(
            lambda: save_project(session.project, path), lambda _: session.mark_saved(session.project, path)
        )
    with timing("Open the project"):
        window.documents.open(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("rows", 1500), ("cols", 1000), ("bands", 224)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--interleave", choices=("bsq", "bil", "bip"), default="bil")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["SPDDA_HOME"] = folder
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        print(f"{'':48} {'ms':>9} {'stall, ms':>9}")
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", START], check=True)
        print(f"{'Start, to the window on the screen':48} {1000 * (time.perf_counter() - began):9.0f}")
        scene, ids = Path(folder, "scene.hdr"), fields(options.rows, options.cols)
        write_scene(scene, ids, options.bands, options.interleave)
        application = QApplication([])
        application.setStyle("Fusion")
        warm_up()
        gc.disable()  # as in the application
        window = MainWindow()
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1366, 768)
        window.show()
        window.documents.autosave.timer.setInterval(10**8)
        work_through(window, scene, ids)


if __name__ == "__main__":
    main()
