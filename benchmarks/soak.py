"""Kills, Ctrl+C and Stop at random moments, on the real programs. It ends with exit code 1 if anything is damaged.

python benchmarks/soak.py [--kills 100] [--interrupts 24] [--stops 200] [--seed 0]

It needs Linux. The window runs off screen.
"""

import argparse
import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from spdda_engine import Settings, load_model, open_labels, open_scene, save_cube
from spdda_engine.demo import demo_project
from spdda_engine.project import edits
from spdda_engine.project.storage import load_project, save_project
from spdda_engine.scene.grid import Grid

PROJECT = Path("work.spdda-project")
TRAIN = "train indian_pines.hdr --labels labels.tif --steps 400 --out"
EXPORTS = [
    *(f"classify model.spdda large.img --out map.{suffix}" for suffix in ("tif", "img", "gpkg")),
    *(f"augment model.spdda large.img --out cube.{suffix}" for suffix in ("tif", "img")),
]
STUDY = "study pair indian_pines.hdr simulated.hdr --labels labels.tif --target-labels reference.tif --out study"
# The command line, with a checkpoint several times a second instead of every minute.
HURRIED = (
    "from spdda_engine.training import checkpoint; checkpoint.INTERVAL_SECONDS = 0.2; "
    "from spdda_engine.cli.start import main; main()"
)


def start(command, program=("-c", HURRIED)):
    return subprocess.Popen(
        [sys.executable, *program, *command.split()], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def finish(command):
    """What it printed, and its seconds."""
    began, process = time.perf_counter(), start(f"{command} --overwrite")
    printed = process.communicate()[0]
    assert process.returncode == 0, printed
    return printed, time.perf_counter() - began


def kill(process, seconds):
    """Whether it was still at work."""
    time.sleep(seconds)
    process.kill()
    assert "Traceback" not in process.communicate()[0]
    return process.returncode == -signal.SIGKILL


def content(path):
    return open_scene(path).read_stored() if path.stem == "cube" else open_labels(path, open_scene("large.img")).ids


def prepare():
    finish("demo .")
    source = open_scene("indian_pines.hdr")
    cube = np.tile(source.read_stored(), (4, 4, 1))
    save_cube(replace(source, grid=Grid(*cube.shape[:2]), reader=source.from_array(cube).reader, files=()), "large.img")
    save_project(replace(demo_project(Path.cwd()), settings=Settings(steps=10**6)), PROJECT)
    return finish(f"{TRAIN} model.spdda")[1]


def kill_trainings(count, seconds):
    """Each goes on from the checkpoint that the last one left."""
    out, checkpoint, reached, resumed = Path("killed.spdda"), Path("killed.spdda.checkpoint"), 0, 0
    while count:
        count -= kill(start(f"{TRAIN} {out} --overwrite"), random.uniform(0.2, 0.8) * seconds)
        if out.exists():
            assert load_model(out).card.outcome.steps == 400
        now = load_model(checkpoint).card.outcome.steps if checkpoint.exists() else 0
        assert now >= reached or out.exists()
        resumed, reached = resumed + (now > reached > 0), now
    printed = finish(f"{TRAIN} {out}")[0]
    assert not reached or f"Went on from step {reached}" in printed
    return f"{resumed} went on from a checkpoint"


def kill_exports(count):
    """Over an earlier export, once the writing has begun."""
    outputs = {command: Path(command.split()[-1]) for command in EXPORTS}
    expected = {command: (finish(command), content(path))[1] for command, path in outputs.items()}
    while count:
        command, before = random.choice(EXPORTS), set(Path().glob(".spdda-*"))
        process = start(f"{command} --overwrite")
        while process.poll() is None and set(Path().glob(".spdda-*")) <= before:
            time.sleep(0.001)
        count -= kill(process, 10 ** random.uniform(-3, 0))
        assert np.array_equal(content(outputs[command]), expected[command], equal_nan=True), command
    return "every file was the whole earlier or new one"


def kill_windows(count):
    """While they edit and save without a pause. A class that was said to be saved must be there."""
    for _ in range(count):
        process = start("--window saving", [__file__])
        first = next(line for line in process.stdout if line.strip().isdigit())
        time.sleep(random.uniform(0, 0.5))
        process.kill()
        saved = int(re.findall(r"^\d+$", first + process.stdout.read(), re.M)[-1])
        process.wait()
        project = load_project(PROJECT)
        assert len(project.classes) >= saved
        assert all(entry.regions for entry in project.scenes)
        save_project(replace(project, classes=project.classes[:8]), PROJECT)
        for draft in Path(os.environ["SPDDA_HOME"]).glob("unsaved/*.spdda-project"):
            assert load_project(draft).scenes
            draft.unlink()  # or the next window would ask about it
    return "no saved edit was lost"


def interrupt(count):
    program, waits = [Path(sys.executable).with_name("spdda")], {}
    while sum(map(len, waits.values())) < count:
        command = random.choice([f"{TRAIN} stopped.spdda", STUDY, random.choice(EXPORTS)])
        process = start(f"{command} --overwrite", program)
        time.sleep(random.uniform(0.2, 6))
        began, at_work = time.perf_counter(), process.poll() is None
        process.send_signal(signal.SIGINT)
        printed = process.communicate(timeout=60)[0]
        assert "Traceback" not in printed, printed
        if at_work:
            waits.setdefault(command.split()[0], []).append(time.perf_counter() - began)
    return ", ".join(f"{name} {max(seconds):.2f} s" for name, seconds in waits.items())


def in_window(script):
    """Runs the application on the project. The script takes the window, and yields each condition to wait for."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QMainWindow

    application = QApplication(["SPDDA"])
    from spdda_gui.shell.launch import launch

    def ticks():
        sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), os._exit(1))
        window = next(one for one in application.topLevelWidgets() if isinstance(one, QMainWindow))
        for condition in chain([lambda: window.session.scene(window.session.current_scene)], script(window)):
            while not condition():
                yield
        timer.stop()
        yield application.exit()

    timer, steps = QTimer(interval=1), ticks()
    timer.timeout.connect(lambda: next(steps))
    timer.start()
    launch(application, [PROJECT.absolute()], demo=False)


def keep_saving(window):
    session = window.session
    while True:
        session.edit("Add a class", edits.add_class(session.project))
        window.documents.save()
        yield lambda: not session.unsaved
        print(len(session.project.classes), flush=True)


def status(key):
    return int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def start_and_stop(count, window):
    """Each stopped training leaves a run, which is deleted."""
    session, actions = window.session, {action.text(): action for action in window.menus["Model"].actions()}
    waits, states = [], []
    for _ in range(count):
        yield actions["Train"].isEnabled
        actions["Train"].trigger()
        end = time.perf_counter() + random.uniform(0, 1.2)
        yield lambda end=end: time.perf_counter() > end
        actions["Stop"].trigger()
        yield lambda: not session.jobs.current
        waits.append(time.perf_counter() - end)
        for run in session.project.runs:
            session.update(edits.remove_run(session.project, run.id))
        states.append((status("VmRSS") / 1024, status("Threads")))
    print(f"{count} times Train and Stop: the longest wait was {max(waits):.2f} s. By quarters:")
    for megabytes, threads in (np.median(part, axis=0) for part in np.array_split(states, 4)):
        print(f"  {megabytes:.0f} MB, {threads:.0f} threads")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--kills", 100), ("--interrupts", 24), ("--stops", 200), ("--seed", 0)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--window", choices=["saving", "stopping"], help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.window:
        in_window(keep_saving if args.window == "saving" else partial(start_and_stop, args.stops))
        return
    random.seed(args.seed)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in the background, its programs would ignore Ctrl+C
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ |= {"SPDDA_HOME": f"{folder}/home", "QT_QPA_PLATFORM": "offscreen"}
        seconds, third = prepare(), args.kills // 3
        print(f"{third} kills in training: {kill_trainings(third, seconds)}", flush=True)
        print(f"{third} kills in saving: {kill_windows(third)}", flush=True)
        print(f"{args.kills - 2 * third} kills in exporting: {kill_exports(args.kills - 2 * third)}", flush=True)
        print(f"{args.interrupts} times Ctrl+C, the longest waits: {interrupt(args.interrupts)}", flush=True)
        subprocess.run([sys.executable, __file__, "--window", "stopping", "--stops", str(args.stops)], check=True)


if __name__ == "__main__":
    main()
