"""The status bar."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from spdda_gui.actions import Action
from spdda_gui.state.session import Session
from spdda_gui.widgets.layout import holder, label, row, tool_button

NOTICE_MS = 8000


class StatusBar(QStatusBar):
    """What is under the cursor, the latest notice, the running job with its Stop button, and the device."""

    def __init__(self, session: Session, stop: Action) -> None:
        super().__init__(sizeGripEnabled=False)
        self.jobs = session.jobs
        self.position, self.notice, self.stage, self.device = (
            label(kind=kind, wrap=False) for kind in ("hint", "", "", "hint")
        )
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.position.setMinimumWidth(1)
        self.stage.setMinimumWidth(1)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(140)
        self.job = holder(row(self.stage, self.progress, tool_button(stop)))
        self.addWidget(self.position)
        self.addWidget(self.notice, stretch=1)
        self.addPermanentWidget(self.job)
        self.addPermanentWidget(self.device)
        self.setContentsMargins(6, 0, 8, 0)
        self.setFixedHeight(self.sizeHint().height())
        self.notice.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.notice.setIndent(16)
        self._expiry = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._expiry.timeout.connect(self.notice.clear)
        session.pointed.connect(self.position.setText)
        session.noticed.connect(self._show_notice)
        self.jobs.changed.connect(self._show_job)
        self.jobs.progressed.connect(self._show_job)
        self._show_job()

    def _show_notice(self, text: str) -> None:
        self.notice.setText(text)
        self._expiry.start()

    def _show_job(self) -> None:
        task = self.jobs.current
        self.job.setVisible(task is not None)
        if task:
            progress = task.progress
            state = "stopping" if task.stop.is_set() else "paused" if self.jobs.paused else progress and progress.stage
            self.stage.setText(f"{task.title}: {state}" if state and state != task.title else task.title)
            self.progress.setMaximum(progress.total if progress else 0)
            self.progress.setValue(progress.done if progress else 0)
