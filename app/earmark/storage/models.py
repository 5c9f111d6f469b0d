"""A trained model as a file: a signature, a line of JSON, the raw numbers that it lists, and a checksum.

Nothing is pickled or compressed, so reading one runs no code and takes memory in step with its size.
"""

import json
import math
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from earmark.model import EarmarkError, LimitError
from earmark.model.paths import beginning
from earmark.model.recognition import MODEL_SUFFIX
from earmark.storage.atomic import replacing

VERSION = 1
SIGNATURE = b"\x89Earmark model\n"
MOST_BYTES = 200_000_000
_TYPES = ("<f4", "<f8")
_LONGEST_HEADER = 2_000_000
_CHECKSUM_BYTES = 4


def is_model(path: Path) -> bool:
    """By content. A file that has the extension counts even if it is damaged, so that the user hears why."""
    if path.suffix.lower() == MODEL_SUFFIX:
        return os.path.isfile(path)
    return beginning(path, len(SIGNATURE)) == SIGNATURE


def pack(facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    stored = {name: array.astype(array.dtype.newbyteorder("<")) for name, array in arrays.items()}
    listing = {name: {"type": array.dtype.str, "shape": array.shape} for name, array in stored.items()}
    header = json.dumps({"version": VERSION, **facts, "arrays": listing}).encode()
    body = b"".join([SIGNATURE, header, b"\n", *(array.tobytes() for array in stored.values())])
    return body + zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")


def unpack(data: bytes, name: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What `pack` was given. Errors call the model `name`."""
    if not data.startswith(SIGNATURE):
        raise EarmarkError(f"{name} is not a model. Make one with “earmark train” or in the Sounds panel.")
    try:
        start = data.index(b"\n", len(SIGNATURE), _LONGEST_HEADER) + 1
        facts = json.loads(data[len(SIGNATURE) : start])
        if facts["version"] != VERSION:
            raise EarmarkError(
                f"{name} has format version {facts['version']!r:.20}, which needs a newer Earmark."
            )
        body = memoryview(data)[:-_CHECKSUM_BYTES]
        if zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little") != data[-_CHECKSUM_BYTES:]:
            raise ValueError("it was cut short or altered")
        return facts, _arrays(facts.pop("arrays"), body[start:])
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise damaged(name, error) from error


def _arrays(listing: Mapping[str, Any], numbers: memoryview) -> dict[str, np.ndarray]:
    arrays = {}
    for name, entry in listing.items():
        shape = entry["shape"]
        if entry["type"] not in _TYPES or len(shape) > 4 or not all(type(n) is int and n > 0 for n in shape):
            raise ValueError("an array has an unknown type or size")
        # The copy is aligned, which matrix products need in order to be quick.
        arrays[name] = np.frombuffer(numbers, entry["type"], math.prod(shape)).reshape(shape).copy()
        numbers = numbers[arrays[name].nbytes :]
    return arrays


def damaged(name: str, cause: Exception) -> EarmarkError:
    return EarmarkError(f"The model {name} is damaged ({cause!s:.200}). Train it again.")


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise EarmarkError(f"{path} is not a model, but {'a folder' if path.is_dir() else 'a device'}.")
        if path.stat().st_size > MOST_BYTES:
            raise LimitError(f"{path} is too large to be a model: the limit is {MOST_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise EarmarkError(f"Cannot read the model {path}: {error.strerror}.") from error


def write_bytes(data: bytes, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)
