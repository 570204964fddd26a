import threading
import time

import pytest
from PySide6.QtCore import QThread

from spdda_engine import home
from spdda_engine.errors import SpddaError
from spdda_engine.progress import Progress
from spdda_gui.workers.lane import Lane


def count_until_stopped(job):
    count = 0
    while not job.stop.is_set():
        count += 1
        job.report(Progress("Counting", count % 100, 100))
        time.sleep(0.001)
    return count


def test_a_job_runs_in_a_qthread_and_its_results_arrive_in_order_on_the_gui_thread(user, session, qapp):
    seen = []

    def note(value):
        seen.append((value, QThread.currentThread() is qapp.thread()))

    relay = session.jobs.relay(note)

    def work(job):
        for number in job.track("Counting", range(50)):
            relay(number)
        return "elsewhere" if threading.current_thread() is not threading.main_thread() else "here"

    session.jobs.start("Count", work, note)
    user.wait()
    assert seen == [(value, True) for value in [*range(50), "elsewhere"]]


def test_a_job_pauses_resumes_and_stops_with_its_partial_result(user, session, window, qtbot):
    results = []
    task = session.jobs.start("Count", count_until_stopped, results.append)
    qtbot.waitUntil(lambda: window.status.stage.text() == "Count: Counting")
    session.jobs.toggle_pause()
    qtbot.wait(50)
    held = task.progress
    qtbot.wait(50)
    assert task.progress is held
    assert window.status.stage.text() == "Count: paused"
    session.jobs.toggle_pause()
    qtbot.waitUntil(lambda: task.progress is not held)
    session.jobs.toggle_pause()
    user.click("Stop the job")
    user.wait()
    assert results[0] > 1
    assert not window.status.job.isVisible()


def test_jobs_wait_for_each_other_and_a_stop_drops_those_that_wait(user, session):
    results = []
    for name in "ab":
        session.jobs.start(name, lambda job, name=name: name, results.append)
    user.wait()
    session.jobs.start("Endless", lambda job: list(job.track("Going", range(10**9))), results.append)
    session.jobs.start("c", lambda job: "c", results.append)
    user.press("Ctrl+.")
    user.wait()
    assert (results, user.messages) == (["a", "b"], [])


def test_errors_are_plain_messages_and_unexpected_ones_name_the_log(user, session, caplog):
    def fail(error):
        raise error

    for error in (SpddaError("<b>a.tif</b> is empty."), KeyError("oops")):
        session.jobs.start("Fail", lambda job, error=error: fail(error), pytest.fail)
        user.wait()
    assert user.messages[0] == "<b>a.tif</b> is empty."
    assert str(home.log_file()) in user.messages[1]
    assert "oops" in caplog.text
    caplog.clear()


def test_closing_waits_for_the_job(user, session, window, qtbot):
    results = []
    session.jobs.start("Count", count_until_stopped, results.append)
    user.will("Cancel")
    window.close()
    assert session.jobs.current
    user.will("Stop")
    window.close()
    qtbot.waitUntil(window.isHidden)
    assert len(results) == 1


def test_the_latest_request_wins_while_a_job_runs(user, session, window):
    session.jobs.start("Count", count_until_stopped, lambda count: None)
    lane, gate, results = Lane(window), threading.Event(), []
    lane.request(gate.wait, results.append)
    for number in range(5):
        lane.request(lambda number=number: number, results.append)
    gate.set()
    user.wait(jobs=False)
    lane.request(lambda: "cancelled", results.append)
    lane.cancel()
    user.wait(jobs=False)
    assert results == [True, 4]
