import os
import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

from spdda_engine.project.storage import save_project
from spdda_gui import theme
from spdda_gui.actions import Action
from spdda_gui.widgets.table import Table
from tests.project.fields import labelled_project, write_scene

MAIN = "from spdda_gui.app import main; main()"


def run(code, *arguments, **environment):
    unset = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    environment = {name: value for name, value in os.environ.items() if name not in unset} | environment
    return subprocess.run([sys.executable, "-c", code, *arguments], env=environment, capture_output=True, text=True)


def test_a_step_that_is_not_ready_says_what_it_needs(user, window, tmp_path):
    assert window.rail["Labels"].need == "Open a scene first."
    assert not user.go_to("Labels").isVisible()
    user.drop(write_scene(tmp_path / "scene.hdr"))
    assert (window.rail["Labels"].need, window.views["Labels"].isVisible()) == ("", True)
    user.press("Ctrl+1")
    assert window.views["Scenes"].isVisible()


def test_the_views_fit_a_small_screen_and_no_key_has_two_meanings(user, window, labelled):
    for title in window.views:
        user.go_to(title)
        assert window.minimumSizeHint().boundedTo(QSize(1366, 700)) == window.minimumSizeHint()
        live = [one for one in window.findChildren(Action) if one.key and (one.menu_name or one.parent().isVisible())]
        assert [key for key, count in Counter(action.key for action in live).items() if count > 1] == []


def test_the_theme_and_the_layout_are_remembered(user, window, labelled, start, tmp_path):
    user.click("Dark theme")
    splitter = window.findChild(QSplitter, "Scenes side")
    QTest.mousePress(splitter.handle(1), Qt.MouseButton.LeftButton, pos=QPoint(0, 50))
    QTest.mouseMove(splitter.handle(1), QPoint(-100, 50))
    QTest.mouseRelease(splitter.handle(1), Qt.MouseButton.LeftButton)
    width, project = splitter.sizes()[1], window.session.project
    assert width > 400
    user.quit()
    again = start()
    again.window.session.replace_project(project)
    again.wait()
    assert again.colour_at(0.5, 0.5) == theme.DARK.canvas
    assert again.window.findChild(QSplitter, "Scenes side").sizes()[1] == width


def test_help_lists_shortcuts_and_versions(user):
    def read(dialog):
        keys.update((item.text(0), item.text(1)) for item in dialog.findChild(Table).rows)
        dialog.reject()

    keys = {}
    user.will(read)
    user.press("F1")
    assert (keys["Brush"], keys["Undo"]) == ("B", "Ctrl+Z")
    user.click("About SPDDA")
    assert "torch 2." in user.messages[0]
    assert "CC BY 3.0" in user.messages[0]


def test_the_window_comes_up_without_the_heavy_libraries():
    code = (
        "import sys; from PySide6.QtWidgets import QApplication; application = QApplication([]);"
        "from spdda_gui.shell.launch import MainWindow; window = MainWindow(); window.show();"
        "print({'torch', 'scipy', 'sklearn', 'h5py', 'pyogrio'} & set(sys.modules))"
    )
    assert run(code, QT_QPA_PLATFORM="offscreen").stdout == "set()\n"


def test_the_command_opens_its_files_and_closes_cleanly(tmp_path):
    code = f"""
from PySide6.QtCore import QTimer
from spdda_gui.shell import window

def close_once_open(self):
    if self.session.scene(self.session.current_scene):
        print(self.session.current_scene.name)
        self.session.changed.disconnect(self.watcher)
        QTimer.singleShot(0, self.close)

def show(self):
    self.watcher = lambda: close_once_open(self)
    self.session.changed.connect(self.watcher)
    self.setVisible(True)

window.MainWindow.show = show
{MAIN}
"""
    save_project(labelled_project(tmp_path), path := tmp_path / "fields.spdda-project")
    result = run(code, path, QT_QPA_PLATFORM="offscreen")
    assert (result.returncode, result.stdout) == (0, "source\n")


def test_the_version_needs_no_display():
    assert run(MAIN, "--version").stdout.startswith("SPDDA 0.")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("prelude", "environment", "advice"),
    [
        ("", {}, "ssh -X"),
        ("", {"QT_QPA_PLATFORM": "absent"}, "apt install"),
        ("import sys; sys.modules['PySide6.QtWidgets'] = None;", {"QT_QPA_PLATFORM": "offscreen"}, "apt install"),
    ],
)
def test_a_missing_display_or_library_says_what_to_do(prelude, environment, advice):
    result = run(prelude + MAIN, **environment)
    assert result.returncode == 1
    assert advice in result.stderr
    assert "Traceback" not in result.stderr
