"""A real window, a user to drive it, and checks that no test leaves a thread, a widget or an error behind."""

import gc
import logging
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from spdda_gui.shell.window import MainWindow
from spdda_gui.workers.lane import THREAD_NAME
from tests.gui.modelling import with_run
from tests.gui.user import User
from tests.project.fields import labelled_project


@pytest.fixture(autouse=True)
def _no_leaks(qapp, _own_home, caplog):
    qapp.setStyle("Fusion")
    threads = set(threading.enumerate())
    gc.disable()  # as in the application: a collection in a worker would destroy widgets there
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    new_threads = [thread for thread in set(threading.enumerate()) - threads if not thread.name.startswith("Dummy")]
    assert [thread for thread in new_threads if not thread.name.startswith(THREAD_NAME)] == []
    assert QApplication.topLevelWidgets() == []
    assert [record.exc_text for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []


@pytest.fixture
def start(qtbot):
    """Call it for the user of a new window. Windows are closed as a user would, without saving."""
    users = []

    def start(*arguments):
        users.append(User(MainWindow(*arguments), qtbot))
        return users[-1]

    yield start
    for user in users:
        user.quit()


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def window(user):
    return user.window


@pytest.fixture
def session(window):
    return window.session


@pytest.fixture
def labelled(user, session, tmp_path):
    """The window holds `labelled_project`."""
    session.replace_project(labelled_project(tmp_path))
    user.wait()


@pytest.fixture(scope="session")
def trained_project(tmp_path_factory):
    return with_run(labelled_project(tmp_path_factory.mktemp("trained")))


@pytest.fixture
def trained(user, session, trained_project):
    """The window holds `labelled_project` with one short run. Tests share its files, and must leave them alone."""
    session.replace_project(trained_project)
    user.wait()
