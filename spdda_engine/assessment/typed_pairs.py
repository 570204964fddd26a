"""The user's own pairs of classes, typed as REFERENCE=MAP."""

from collections.abc import Sequence

from spdda_engine.assessment.accuracy import usual_pairing
from spdda_engine.assessment.tally import name_of
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.pairing import name_key


def corrected_pairing(
    reference: ClassMap, maps: Sequence[ClassMap], pairs: Sequence[str]
) -> list[dict[int, int] | None]:
    """For each map, what `assess` takes. A pair applies to those maps that have the class."""
    if not pairs:
        return [None] * len(maps)
    used = [entry for entry, pixels in reference.counts().items() if pixels]
    pairings = [usual_pairing(used, one.classes) for one in maps]
    for text in pairs:
        entry, title = _split(text, reference)
        partners = [_find(title, one.classes) for one in maps]
        if title and not any(partners):
            raise _no_such_class(title, maps[0])
        for pairing, partner in zip(pairings, partners, strict=True):
            if partner:
                pairing[entry.id] = partner.id
            elif not title:
                pairing.pop(entry.id, None)
    return list(pairings)


def _split(text: str, reference: ClassMap) -> tuple[LabelClass, str]:
    """A name may itself hold an equals sign."""
    signs = [place for place, letter in enumerate(text) if letter == "="]
    if not signs:
        raise SpddaError(f"“{text}” is no pair. Give a class of the reference, =, and a class of the map.")
    for place in reversed(signs):
        if entry := _find(text[:place], reference.classes):
            return entry, text[place + 1 :].strip()
    raise _no_such_class(text[: signs[0]], reference)


def _find(title: str, classes: Sequence[LabelClass]) -> LabelClass | None:
    named = [entry for entry in classes if name_key(entry.title) == name_key(title)]
    return next(iter(named or [entry for entry in classes if str(entry.id) == title.strip()]), None)


def _no_such_class(title: str, labels: ClassMap) -> SpddaError:
    titles = ", ".join(entry.title for entry in labels.classes)
    return SpddaError(f"{name_of(labels)} has no class “{title}”. Choose one of: {titles}.")
