"""A jingle library as a file: a ZIP archive of one JSON list and a WAV file for each jingle."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from earmark.model import EarmarkError, Jingle, LimitError
from earmark.model.paths import beginning
from earmark.model.sound import RATES
from earmark.storage.atomic import replacing
from earmark.storage.labels.names import file_name

SUFFIX = ".jingles"
VERSION = 1
MOST_JINGLES = 10_000
MOST_SAMPLES = 250_000_000
_LIST = "earmark-jingles.json"
_LARGEST_LIST = 10_000_000
# An archive's first entry has its name here.
_FIRST_NAME = slice(30, 30 + len(_LIST))
SIGNATURE = b"PK\x03\x04"


def is_library(path: Path) -> bool:
    """By content. A file that has the extension counts even if it is damaged, so that the user hears why."""
    if path.suffix.lower() == SUFFIX:
        return os.path.isfile(path)
    first = beginning(path, _FIRST_NAME.stop)
    return first.startswith(SIGNATURE) and first[_FIRST_NAME] == _LIST.encode()


def write_library(jingles: Sequence[Jingle], path: Path) -> None:
    if len(jingles) > MOST_JINGLES or sum(len(jingle.samples) for jingle in jingles) > MOST_SAMPLES:
        raise _too_large(path)
    entries = [
        {"name": jingle.name, "file": f"{number:04} {file_name(jingle.name)}.wav"}
        for number, jingle in enumerate(jingles, 1)
    ]
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(_LIST, json.dumps({"version": VERSION, "jingles": entries}, indent=1))
        for jingle, entry in zip(jingles, entries, strict=True):
            sound = io.BytesIO()
            soundfile.write(sound, jingle.samples, jingle.rate, "FLOAT", format="WAV")
            archive.writestr(entry["file"], sound.getvalue())


def read_library(path: Path) -> list[Jingle]:
    try:
        with zipfile.ZipFile(path) as archive:
            return _jingles(archive, path)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise EarmarkError(f"Cannot read {path}: {error.strerror}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        soundfile.SoundFileError,
        OSError,
        EOFError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
    ) as error:
        raise EarmarkError(f"{path} is damaged, or is no jingle library ({error}).") from error


def _jingles(archive: zipfile.ZipFile, path: Path) -> list[Jingle]:
    listing = json.loads(_unpack(archive, _LIST, _LARGEST_LIST, path))
    if listing["version"] != VERSION:
        raise EarmarkError(
            f"{path} has format version {listing['version']!r:.20}, which needs a newer Earmark."
        )
    if len(listing["jingles"]) > MOST_JINGLES:
        raise _too_large(path)
    jingles: dict[str, Jingle] = {}
    room = MOST_SAMPLES
    for entry in listing["jingles"]:
        name = entry["name"]
        if not isinstance(name, str) or not name.strip() or name in jingles:
            raise ValueError("a name is missing or is used twice")
        data = _unpack(archive, entry["file"], 4 * room + 1000, path)
        if data[:4] != b"RIFF" or data[20:22] not in (b"\x01\x00", b"\x03\x00"):
            raise ValueError("a sound is not a plain WAV file")
        samples, rate = soundfile.read(io.BytesIO(data), frames=min(room + 1, len(data)), dtype="float32")
        if (room := room - len(samples)) < 0:
            raise _too_large(path)
        if samples.ndim != 1 or not len(samples) or rate not in RATES or not np.isfinite(samples).all():
            raise ValueError("a sound is empty, is not mono, or holds impossible values")
        jingles[name] = Jingle(name, samples, rate)
    return list(jingles.values())


def _unpack(archive: zipfile.ZipFile, name: str, most: int, path: Path) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > most:
        raise _too_large(path)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it uses an unusual compression")
    with archive.open(entry) as file:
        # With a count, no more is inflated than the entry owned up to.
        return file.read(entry.file_size + 1)


def _too_large(path: Path) -> LimitError:
    return LimitError(
        f"{path} is past the limit for a library: {MOST_JINGLES:,} jingles and {MOST_SAMPLES:,} samples."
    )
