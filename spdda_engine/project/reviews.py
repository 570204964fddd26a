"""A project's maps against its reference regions, each other, and their scene's sample. All are cleaned up first."""

from dataclasses import replace
from pathlib import Path

from spdda_engine.assessment.accuracy import assess
from spdda_engine.assessment.review import Review, review
from spdda_engine.assessment.sample import draw_sample
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.project.points import Points
from spdda_engine.project.project import Project, StoredMap
from spdda_engine.project.scenes import file_stem
from spdda_engine.scene.grid import Grid


def review_regions(
    project: Project, stored: StoredMap, grid: Grid, other: StoredMap | None = None, job: Job = UNWATCHED
) -> Review:
    """`other` is another run's map of the same scene."""
    maps = [stored, other] if other else [stored]
    reference = _named(project.reference(grid, *maps), "the reference labels")
    first, *second = (assess(_named_map(project, one, grid, job), reference, job=job) for one in maps)
    return _with_origin(review(first, other=next(iter(second), None), job=job), project, stored)


def review_points(project: Project, stored: StoredMap, grid: Grid, job: Job = UNWATCHED) -> Review:
    """It has estimates once enough points are labelled, as long as the map is the one that they were drawn from."""
    points = project.scene_of(stored).points
    if not points or not points.labelled:
        raise SpddaError("No point of a sample is labelled yet. Draw a sample, and label its points.")
    class_map = _named_map(project, stored, grid, job)
    reference = _named(points.sample.reference(class_map, points.labels, project.classes), "the random sample")
    found = review(assess(class_map, reference, job=job), sample=points.sample, job=job)
    return _with_origin(found, project, stored)


def draw_points(project: Project, stored: StoredMap, grid: Grid, count: int, job: Job = UNWATCHED) -> Points:
    sample = draw_sample(project.class_map(stored, grid, job), count, project.settings.seed, job)
    return Points.of(sample, origin_of(project, stored))


def origin_of(project: Project, stored: StoredMap) -> str:
    """As in "Run 1 with corrections (majority filter 3 × 3)"."""
    steps = cleanup_in_words(project.cleanup)
    return _title(project, stored) + (f" ({steps})" if steps else " (no clean-up)")


def cleanup_in_words(cleanup: Cleanup) -> str:
    steps = {
        f"at least {cleanup.min_confidence}% confidence": cleanup.min_confidence,
        f"majority filter {cleanup.majority} × {cleanup.majority}": cleanup.majority > 1,
        f"patches of at least {cleanup.min_pixels} pixels": cleanup.min_pixels > 1,
        f"patches of at least {cleanup.min_hectares:g} ha": cleanup.min_hectares,
    }
    return ", ".join(words for words, applies in steps.items() if applies)


def _with_origin(found: Review, project: Project, stored: StoredMap) -> Review:
    made = f"The map of {project.scene_of(stored).name} is by {origin_of(project, stored)}."
    stale = ["Scenes, labels or bands have changed since it was made."] if project.is_out_of_date(stored) else []
    return replace(found, notes=(made, *stale, *stored.notes, *found.notes))


def _title(project: Project, stored: StoredMap) -> str:
    run = next(run for run in project.runs if run.id == stored.run_id)
    return run.name + (" with corrections" if stored.uncorrected else "")


def _named_map(project: Project, stored: StoredMap, grid: Grid, job: Job) -> ClassMap:
    return _named(project.class_map(stored, grid, job), _title(project, stored))


def _named(class_map: ClassMap, name: str) -> ClassMap:
    """Tables and reports call a map by its first file, which these lack."""
    return replace(class_map, files=(Path(file_stem(name)),))
