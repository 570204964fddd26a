"""The main window."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget

from spdda_engine.project.readiness import why_not_label
from spdda_engine.project.storage import is_project
from spdda_gui import theme
from spdda_gui.actions import Action, MenuName, refresh_actions
from spdda_gui.importing.scenes import SceneImporter
from spdda_gui.preferences import preferences
from spdda_gui.shell.documents import Documents
from spdda_gui.shell.help import show_about, show_shortcuts
from spdda_gui.shell.pages import NotReady, Welcome, app_icon
from spdda_gui.shell.rail import StepButton
from spdda_gui.shell.status import StatusBar
from spdda_gui.state.session import Session
from spdda_gui.views.steps import STEPS
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import column, holder, row

FIRST_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self, steps: Sequence[type[View]] = STEPS) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(app_icon())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme.apply(theme.DARK if preferences().value("dark", system_is_dark, bool) else theme.LIGHT, self)
        self.session = session = Session(self)
        session.changed.connect(self._refresh)  # before the views, so that one that is not ready is hidden in time
        session.step_wanted.connect(self.go_to)
        self.documents = Documents(session, self)
        self.importer = SceneImporter(session, self)
        self._may_close = False

        self.menus = {name: self.menuBar().addMenu(f"&{name}") for name in get_args(MenuName)}
        self.menus["Map"].setTitle("M&ap")
        self._recent = QMenu("Open a recent project", self)
        self.welcome, self._not_ready = Welcome(*self._add_file_actions()), NotReady()
        self.welcome.project_chosen.connect(self.documents.open)
        self.documents.recent_changed.connect(self._list_recent)
        self.status = StatusBar(session, self._add_other_actions())
        self.setStatusBar(self.status)

        self.views = {step.title: step(session) for step in steps}
        self.step = next(iter(self.views), "")
        self.rail = {view.title: StepButton(self._step_action(view, n)) for n, view in enumerate(self.views.values())}
        self._pages = QStackedWidget()
        for page in (self.welcome, self._not_ready, *self.views.values()):
            self._pages.addWidget(page)
        rail = holder(column(*self.rail.values(), None, margin=6, spacing=2))
        rail.setObjectName("rail")
        self.setCentralWidget(holder(row(rail, self._pages, spacing=0)))

        self._fill_menus()
        self._list_recent()
        self._restore_layout()
        self._refresh()

    def go_to(self, title: str) -> None:
        self.step = title
        self._refresh()

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open the project among them, if there is one, and add the scenes and labels."""
        add_others = partial(self.importer.open, [path for path in paths if not is_project(path)])
        if project := next(filter(is_project, paths), None):
            self.documents.open(project, add_others)
        else:
            add_others()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, partial(self.open_files, paths))  # a dialog now would hold up the other program

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_close)
        if not self._may_close:
            self.documents.leave(partial(self.documents.finish, self._close))

    def _close(self) -> None:
        remembered = preferences()
        remembered.setValue("layout/window", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            if splitter.objectName() and splitter.testAttribute(Qt.WidgetAttribute.WA_Resized):
                remembered.setValue(f"layout/{splitter.objectName()}", splitter.saveState())
        self._may_close = True
        self.close()

    def _restore_layout(self) -> None:
        remembered = preferences()
        self.resize(self.screen().availableSize().boundedTo(FIRST_SIZE))
        if isinstance(geometry := remembered.value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.size() != FIRST_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        for splitter in self.findChildren(QSplitter):
            if isinstance(state := remembered.value(f"layout/{splitter.objectName()}"), QByteArray):
                splitter.restoreState(state)

    def _refresh(self) -> None:
        session = self.session
        self.setWindowTitle(f"{self.documents.name}[*] – SPDDA")
        self.setWindowModified(session.unsaved)
        needs = {title: view.why_not_ready() for title, view in self.views.items()}
        if not session.project.scenes:
            self._pages.setCurrentWidget(self.welcome)
        elif need := needs[self.step]:
            self._not_ready.show_need(self.views[self.step].icon, need)
            self._pages.setCurrentWidget(self._not_ready)
        else:
            self._pages.setCurrentWidget(self.views[self.step])
        for action, steps in ((self._undo, session.undo_steps), (self._redo, session.redo_steps)):
            action.setText(f"{action.iconText()}: {steps[-1].title.lower()}" if steps else action.iconText())
        refresh_actions(self)
        for title, button in self.rail.items():
            button.show_state(title == self.step, needs[title])

    def _add_file_actions(self) -> tuple[Action, ...]:
        """Returns those that the welcome page offers."""
        documents, add = self.documents, partial(Action, self, menu="File")
        add("New project", documents.new, key="Ctrl+N", icon="file-outline")
        scenes = add("Open scenes…", self.importer.ask, key="Ctrl+O", icon="image-plus")
        project = add("Open a project…", documents.ask_open, key="Ctrl+Shift+O", icon="folder-open-outline")
        demo = add("Open the demo", documents.open_demo, icon="sprout-outline")
        add(
            "Save",
            documents.save,
            key="Ctrl+S",
            icon="content-save-outline",
            starts_group=True,
            blocked_by=self._why_not_save,
        )
        add("Save as…", documents.save_as, key="Ctrl+Shift+S", blocked_by=self._why_not_save)
        self._quit = add("Quit", self.close, key="Ctrl+Q", starts_group=True)
        self._demo = demo
        return scenes, project, demo

    def _add_other_actions(self) -> Action:
        """Returns the one that stops a job."""
        session, edit = self.session, partial(Action, self, menu="Edit")
        self._undo = edit("Undo", session.undo, key="Ctrl+Z", icon="undo", blocked_by=self._why_not_undo)
        self._redo = edit("Redo", session.redo, key="Ctrl+Shift+Z; Ctrl+Y", icon="redo", blocked_by=self._why_not_redo)
        for action in (self._undo, self._redo):
            action.setIconText(action.text())
        Action(self, "Dark theme", self._switch_theme, menu="View", checked=lambda: theme.current() is theme.DARK)
        Action(self, "Shortcuts", self._show_shortcuts, key="F1", icon="keyboard-outline", menu="Help")
        Action(self, "About SPDDA", self._show_about, icon="information-outline", menu="Help")
        return edit(
            "Stop the job",
            session.jobs.stop,
            key="Ctrl+.",
            icon="stop",
            starts_group=True,
            blocked_by=session.jobs.why_idle,
        )

    def _step_action(self, view: View, position: int) -> Action:
        go, key = partial(self.go_to, view.title), f"Ctrl+{position + 1}"
        action = Action(
            self, f"Go to {view.title}", go, key=key, icon=view.icon, menu="View", starts_group=not position
        )
        action.setIconText(view.title)
        return action

    def _fill_menus(self) -> None:
        """The actions of each widget make one group in their menu."""
        for action in sorted(self.findChildren(Action), key=lambda action: action is self._quit):
            if action.menu_name:
                menu = self.menus[action.menu_name]
                if menu.actions() and (action.starts_group or menu.actions()[-1].parent() is not action.parent()):
                    menu.addSeparator()
                menu.addAction(action)
        self.menus["File"].insertMenu(self._demo, self._recent)
        for menu in self.menus.values():
            menu.menuAction().setVisible(not menu.isEmpty())

    def _list_recent(self) -> None:
        paths = self.documents.recent()
        self.welcome.show_recent(paths)
        self._recent.clear()
        self._recent.setEnabled(bool(paths))
        for path in paths:
            self._recent.addAction(str(path).replace("&", "&&"), partial(self.documents.open, path))

    def _switch_theme(self) -> None:
        dark = theme.current() is not theme.DARK
        preferences().setValue("dark", dark)
        theme.apply(theme.DARK if dark else theme.LIGHT, self)
        self._refresh()

    def _show_shortcuts(self) -> None:
        show_shortcuts(self, self.findChildren(Action))

    def _show_about(self) -> None:
        show_about(self, self.status.device.text())

    def _why_not_save(self) -> str | None:
        return None if self.session.unsaved else why_not_label(self.session.project)

    def _why_not_undo(self) -> str | None:
        return None if self.session.undo_steps else "There is nothing to undo."

    def _why_not_redo(self) -> str | None:
        return None if self.session.redo_steps else "There is nothing to redo."
