"""The advanced settings, as `Settings` describes them."""

import textwrap
from dataclasses import replace
from typing import Any

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from spdda_engine.errors import SpddaError
from spdda_engine.settings import Settings
from spdda_gui.actions import Action, ActionButton
from spdda_gui.dialogs import plain
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form

Editor = QCheckBox | QComboBox | QLineEdit
TIP_WIDTH = 60


class SettingsForm(Follower):
    """Each change goes into the project at once. While one cannot, `fault` says why."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.fault: str | None = None
        self.editors: dict[str, Editor] = {}
        self._shown = Watch()
        fields = form()
        fields.setVerticalSpacing(4)
        for name, schema in Settings.model_json_schema()["properties"].items():
            self.editors[name] = editor = self._editor(schema)
            fields.addRow(schema["title"], editor)
            for part in (editor, fields.labelForField(editor)):
                part.setToolTip(plain(textwrap.fill(schema["description"], TIP_WIDTH)))
            fields.labelForField(editor).setProperty("kind", "hint")
        reset = Action(self, "Back to the defaults", self._reset, icon="restore")
        layout = column(fields, ActionButton(reset), None)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)
        session.replaced.connect(self._forget)

    def why_unsettled(self) -> str | None:
        return self.fault

    def refresh(self) -> None:
        settings = self.session.project.settings
        if not self._shown.differs(settings):
            return
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, QCheckBox):
                editor.setChecked(value)
            elif isinstance(editor, QComboBox):
                editor.setCurrentText(value)
            else:
                editor.setText("" if value is None else str(value))

    def _editor(self, schema: dict[str, Any]) -> Editor:
        kind = schema.get("anyOf", [schema])[0]["type"]
        if kind == "boolean":
            switch = QCheckBox()
            switch.clicked.connect(self._take)
            return switch
        if "enum" in schema:
            box = combo_box()
            box.addItems(schema["enum"])
            box.activated.connect(self._take)
            return box
        line = QLineEdit(placeholderText="automatic" if schema["default"] is None else str(schema["default"]))
        if kind == "integer":
            line.setValidator(QRegularExpressionValidator(r"\d*", line))
        line.textEdited.connect(self._take)
        return line

    def _take(self) -> None:
        try:
            settings = Settings.from_user({name: _value(editor) for name, editor in self.editors.items()})
        except SpddaError as error:
            self.fault = str(error)
            self.session.changed.emit()
        else:
            self.fault = None
            self._shown.differs(settings)  # so that the text is not rewritten under the user's fingers
            self.session.update(replace(self.session.project, settings=settings))

    def _forget(self) -> None:
        self.fault, self._shown = None, Watch()

    def _reset(self) -> None:
        self._forget()
        self.session.update(replace(self.session.project, settings=Settings()))


def _value(editor: Editor) -> object:
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    if isinstance(editor, QComboBox):
        return editor.currentText()
    return editor.text().strip().replace(",", ".") or None
