"""Short real trainings for the tests of the Train, Augmentation and Classify views."""

from dataclasses import replace

from spdda_engine.project import edits
from spdda_engine.project.plan import plan_training
from spdda_engine.project.work import train_project
from spdda_engine.settings import Settings

SHORT, ENDLESS = 40, 100_000


def with_steps(project, steps=SHORT, **settings):
    return replace(project, settings=Settings(steps=steps, batch_size=32, **settings))


def with_run(project, **settings):
    project = with_steps(project, **settings)
    return edits.put_run(project, train_project(plan_training(project)))


def start_endless_training(user):
    """Returns the Train view once a model has been validated."""
    session = user.window.session
    session.update(with_steps(session.project, ENDLESS))
    view = user.go_to("Train")
    user.click("Train", within=view)
    user.qtbot.waitUntil(lambda: session.model_in_training is not None, timeout=120_000)
    return view


def names(plot):
    return [curve.name for curve in plot.curves]
