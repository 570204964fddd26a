"""Models and rasters inside a project."""

import gzip
import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from spdda_engine.arrays import Array


@dataclass(frozen=True, eq=False)
class Blob:
    """The content of a file, held in memory, so that it goes wherever its project goes. Use it off the GUI thread."""

    content: bytes = field(repr=False)

    @classmethod
    def of_array(cls, array: Array) -> "Blob":
        stream = io.BytesIO()
        np.save(stream, array, allow_pickle=False)
        return cls(gzip.compress(stream.getbuffer(), compresslevel=1))

    def array(self) -> Array:
        return np.asarray(np.load(io.BytesIO(gzip.decompress(self.content)), allow_pickle=False))

    @cached_property
    def name(self) -> str:
        return "data/" + hashlib.sha256(self.content).hexdigest()


def _set_aside(blob: Blob, info: SerializationInfo[dict[str, bytes]]) -> str:
    info.context[blob.name] = blob.content
    return blob.name


def _fetch(name: str, info: ValidationInfo[dict[str, bytes]]) -> Blob:
    return Blob(info.context[name])


# In JSON a blob is only its name. The contents travel in pydantic's context.
StoredBlob = Annotated[Blob, PlainValidator(_fetch), PlainSerializer(_set_aside)]
