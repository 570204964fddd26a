"""Why a step cannot be taken yet, or None: the window's hints, and the command line's errors."""

from spdda_engine.project.project import Project


def why_not_label(project: Project) -> str | None:
    return None if project.scenes else "Open a scene first."


def why_not_train(project: Project) -> str | None:
    labelled = {class_id for scene in project.scenes for class_id in scene.class_ids("training")}
    return why_not_label(project) or (None if len(labelled) >= 2 else "Label at least two classes first.")


def why_not_classify(project: Project) -> str | None:
    return why_not_label(project) or (None if project.runs else "Train a model first.")
