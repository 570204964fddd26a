"""What is known of how a map's file was made."""

from dataclasses import replace
from typing import TYPE_CHECKING

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.mapping.record import file_checksum, record_of

if TYPE_CHECKING:
    from spdda_engine.bundle import Model


def with_history(class_map: ClassMap, model: "Model | None" = None) -> tuple[ClassMap, list[list[str]]]:
    """The map with the notes from its making, such as on unknown ground, and the commands that repeat that.

    The map and the model were read from files.
    """
    record = record_of(class_map.files[0])
    notes, commands = list(record.notes if record else ()), [list(record.command)] if record else []
    if model and record and record.origin.model != file_checksum(model.files[0]):
        notes.append(f"{class_map.files[0].name} was made by another model than {model.files[0].name}.")
    elif model:
        commands.insert(0, [model.files[0].name if word == "model.spdda" else word for word in model.card.command])
    return replace(class_map, notes=(*class_map.notes, *notes)), commands
