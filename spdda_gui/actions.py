"""Everything that the user can ask for. One record feeds the menus, buttons, tooltips and the list of shortcuts."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from spdda_engine.errors import SpddaError
from spdda_gui import dialogs, theme

MenuName = Literal["File", "Edit", "View", "Scene", "Labels", "Model", "Map", "Help"]


class Action(QAction):
    """Making one is all it takes: the window finds the actions that its views have made in their constructors.

    An action with a `menu` is in the menu bar, and its key works everywhere. Without one, the key works only while
    `parent` is visible. `blocked_by` gives the reason why it cannot run now, which disables it and joins its tooltip;
    `checked` makes it a switch. Both are asked again when the session changes, and on `refresh_actions`.
    A `SpddaError` from `run` is shown as a message.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        run: Callable[[], object],
        *,
        key: str = "",
        icon: str = "",
        menu: MenuName | None = None,
        tip: str = "",
        starts_group: bool = False,
        blocked_by: Callable[[], str | None] = lambda: None,
        checked: Callable[[], bool] | None = None,
    ) -> None:
        super().__init__(title, parent)
        self.menu_name, self.icon_name, self.starts_group = menu, icon, starts_group
        self._run, self._tip, self._blocked_by, self._checked = run, tip, blocked_by, checked
        self.setShortcuts(QKeySequence.listFromString(key) if key else [])
        self.setCheckable(checked is not None)
        self.setIconVisibleInMenu(checked is None)
        self.triggered.connect(self._trigger)
        parent.addAction(self)
        self.restyle()

    @property
    def key(self) -> str:
        return self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def refresh(self) -> None:
        reason = self._blocked_by()
        self.setEnabled(reason is None)
        if self._checked:
            self.setChecked(self._checked())
        title = self.iconText() + (f" ({self.key})" if self.key else "")
        self.setToolTip(dialogs.plain("\n".join(filter(None, (title, self._tip, reason)))))

    def restyle(self) -> None:
        if self.icon_name:
            self.setIcon(theme.icon(self.icon_name))

    def _trigger(self) -> None:
        try:
            self._run()
        except SpddaError as error:
            dialogs.show_error(error)
        self.refresh()


class ActionButton(QPushButton):
    """A button that mirrors an action. The one `primary` button of a view stands out."""

    def __init__(self, action: Action, *, primary: bool = False) -> None:
        super().__init__()
        self.action = action
        self.setProperty("primary", primary)
        self.setCheckable(action.isCheckable())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(False)
        self.clicked.connect(action.trigger)
        action.changed.connect(self.restyle)
        self.restyle()

    def restyle(self) -> None:
        action = self.action
        self.setText(action.text())
        self.setToolTip(action.toolTip())
        self.setEnabled(action.isEnabled())
        self.setChecked(action.isChecked())
        on_accent = self.property("primary") and action.icon_name
        self.setIcon(theme.icon(action.icon_name, theme.current().on_accent) if on_accent else action.icon())


def refresh_actions(owner: QObject) -> None:
    """Call this when something outside the session has changed what `blocked_by` or `checked` would say."""
    for action in owner.findChildren(Action):
        action.refresh()
