"""Questions and messages. All text is shown as it is, never as HTML."""

import html
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMainWindow, QMessageBox, QWidget

from spdda_engine.explaining import explain
from spdda_engine.project.scenes import file_stem
from spdda_gui.preferences import preferences

Patterns = Sequence[tuple[str, Sequence[str]]]  # each format’s name, and patterns such as "*.tif"


def plain(text: str) -> str:
    """Text for a place that renders HTML, such as a tooltip or a plot's label."""
    return f"<span>{html.escape(text)}</span>".replace("\n", "<br>") if text else ""


def show_error(error: BaseException) -> None:
    windows = (one for one in QApplication.topLevelWidgets() if isinstance(one, QMainWindow) and one.isVisible())
    ask(next(windows, None), explain(error), "OK", icon=QMessageBox.Icon.Warning)


def tell(parent: QWidget, text: str) -> None:
    ask(parent, text, "OK", icon=QMessageBox.Icon.Information)


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    return ask(parent, question, verb, "Cancel") == verb


def ask(parent: QWidget | None, text: str, *answers: str, icon: QMessageBox.Icon = QMessageBox.Icon.Question) -> str:
    """Offer a button for each answer. Enter gives the first, Esc the last."""
    box = QMessageBox(icon, "SPDDA", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next((a for a, button in zip(answers, buttons, strict=True) if button is box.clickedButton()), answers[-1])


def choose(parent: QWidget, question: str, choices: Sequence[str]) -> str | None:
    choice, accepted = QInputDialog.getItem(parent, "SPDDA", plain(question), choices, editable=False)
    return choice if accepted else None


def ask_open(parent: QWidget, title: str, patterns: Patterns, *, several: bool = False) -> list[Path]:
    """Ask for existing files. The list is empty if the user cancels."""
    dialog = _file_dialog(parent, title, patterns)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    return _run(dialog)


def ask_save(parent: QWidget, title: str, name: str, patterns: Patterns) -> Path | None:
    """Ask where to write. The path has the suffix of one of the formats, and the user has agreed to replace it."""
    dialog = _file_dialog(parent, title, patterns)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(file_stem(name))
    for path in _run(dialog):
        if any(Path(path.name.lower()).match(one) for _, group in patterns for one in group):
            return path
        _, chosen = patterns[dialog.nameFilters().index(dialog.selectedNameFilter())]
        path = path.with_name(chosen[0].replace("*", path.name))
        if not path.exists() or confirm(parent, f"{path.name} already exists. Replace it?", "Replace"):
            return path
    return None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _file_dialog(parent, title, ())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return next(iter(_run(dialog)), None)


def _file_dialog(parent: QWidget, title: str, patterns: Patterns) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")))
    dialog.setNameFilters([f"{name} ({' '.join(group)})" for name, group in patterns])
    return dialog


def _run(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences().setValue("folder", str(paths[0].parent))
    return paths
