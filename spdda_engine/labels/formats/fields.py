"""Which field of a table holds the classes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.labels.formats.table import Style, Value
from spdda_engine.labels.pairing import name_key
from spdda_engine.scene.formats.text import parse_number

Columns = Mapping[str, Sequence[object]]
# Fields that say they hold classes, by `name_key`, the clearest first.
CLASS_FIELDS = (
    r"classname|labelname|cname",
    r"class|classes|label|klasse|classe|clase|landcover|category",
    r"classid|cid",
)
NO_CLASS_FIELDS = r"(f|object|point|plot)?id|n[or]\.?|date|time|comments?|remarks?"
NO_CLASS_FIELDS += r"|tessellate|extrude|visibility|altitudemode"  # which GDAL adds to every KML file
OUR_FIELD = "class_name"
COLOUR_FIELDS = r"(class)?colou?r"


def read_classes(
    path: Path, columns: Columns, choice: str | None
) -> tuple[str, list[Value | None], dict[Value, Style]]:
    """The class field, each row's class, and every class's name and colour.

    Names keep the numbers of a matching id field, such as `level_2_id` beside `level_2`.
    """
    cleaned = {title: [_clean(cell) for cell in cells] for title, cells in columns.items()}
    colours = next((cells for title, cells in cleaned.items() if re.fullmatch(COLOUR_FIELDS, name_key(title))), None)
    field = _choose(path, cleaned, choice)
    if (fraction := next((cell for cell in cleaned[field] if isinstance(cell, float)), None)) is not None:
        raise SpddaError(f"{field} in {path.name} holds fractions, such as {fraction}. Choose a field of classes.")
    spellings: dict[str, str] = {}
    names = [spellings.setdefault(name_key(cell), cell) if isinstance(cell, str) else None for cell in cleaned[field]]
    values: list[Value | None] = [name or cell for name, cell in zip(names, cleaned[field], strict=True)]  # type: ignore[misc]
    if (spellings or field == OUR_FIELD) and (numbers := _matching_ids(cleaned, field)):
        values, names = numbers, [None if cell is None else str(cell).strip() for cell in columns[field]]
    styles: dict[Value, Style] = {}
    for row, value in enumerate(values):
        if value is not None and value not in styles:
            colour = str(colours[row]).lower() if colours else ""
            styles[value] = Style(names[row], colour if re.fullmatch(r"#[0-9a-f]{6}", colour) else None)
    return field, values, dict(sorted(styles.items(), key=lambda item: _order(item[0])))


def _order(value: Value) -> tuple[int, str]:
    return (value, "") if isinstance(value, int) else (0, value.casefold())


def _clean(cell: object) -> Value | float | None:
    """Whole numbers as integers, however they are stored; blanks as None."""
    if isinstance(cell, str):
        text = cell.strip("\0").strip()
        number = parse_number(text) if re.fullmatch(r"-?\d+([.,]0+)?", text) else None
        return int(number) if number is not None else text or None
    if isinstance(cell, int | float):
        return None if cell != cell else int(cell) if cell % 1 == 0 else cell
    return None


def _choose(path: Path, columns: Mapping[str, list[Value | float | None]], choice: str | None) -> str:
    fitting = [
        title
        for title, cells in columns.items()
        if any(cell is not None for cell in cells)
        and not any(isinstance(cell, float) for cell in cells)
        and not re.fullmatch(COLOUR_FIELDS, name_key(title))
    ]
    if named := [title for title in columns if choice and name_key(title) == name_key(choice)]:
        return choice if choice in named else named[0]
    if not fitting:
        raise SpddaError(f"{path.name} has no field of names or whole numbers. Add one with each feature's class.")
    if choice:
        raise ChoiceNeeded(f"{path.name} has no field called {choice}. Choose the class field.", "class_field", fitting)
    if any(re.fullmatch(CLASS_FIELDS[1], name_key(title)) for title in columns.keys() - set(fitting)):
        raise ChoiceNeeded(
            f"The class field of {path.name} is empty. Fill it in, or choose another.", "class_field", fitting
        )
    for pattern in (*CLASS_FIELDS, f"(?!(?:{NO_CLASS_FIELDS})$).*", r".*"):
        if len(likely := [title for title in fitting if re.fullmatch(pattern, name_key(title))]) == 1:
            return likely[0]
    raise ChoiceNeeded(f"Several fields of {path.name} could hold the classes. Choose one.", "class_field", fitting)


def _matching_ids(columns: Mapping[str, list[Value | float | None]], field: str) -> list[Value | None] | None:
    stem = re.escape(name_key(field).removesuffix("name"))
    for title, cells in columns.items():
        if re.fullmatch(f"{stem}(id|code|value|num|number)?", name_key(title)) and title != field:
            pairs = set(zip(cells, columns[field], strict=True)) - {(None, None)}
            numbered = all(isinstance(number, int) for number, _ in pairs) and len(pairs) == len(dict(pairs))
            # Only our own exports can be trusted to mean it when two ids share a name.
            if numbered and (field == OUR_FIELD or len({name for _, name in pairs}) == len(pairs)):
                return [cell if isinstance(cell, int) else None for cell in cells]
    return None
