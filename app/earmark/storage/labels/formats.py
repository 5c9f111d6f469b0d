"""The table of formats: how each is recognised, chosen for an output, and what it can hold."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from earmark.model import EarmarkError, LimitError, UsageError
from earmark.storage.labels import (
    airings,
    audacity,
    audition,
    chapters,
    eaf,
    earmark_csv,
    earmark_json,
    raven,
    reaper,
    rttm,
    subtitles,
    textgrid,
    wav,
)
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed, decode, encoding_of, quoted
from earmark.storage.sheet import Sheet, in_bulk

LARGEST_FILE = 256_000_000
EVERYTHING = frozenset(
    {"recordings", "ends", "points", "lines", "tiers", "scores", "statuses", "origins", "comments", "details"}
)


@dataclass(frozen=True)
class Format:
    """An output. `holds` is a part of EVERYTHING, and may name single details. Only text has a `write`."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    holds: frozenset[str]
    write: Callable[[Sheet], str] | None = None
    changes: Callable[[Sheet], list[str]] = lambda marks: []
    encoding: str = "utf-8"


class Labels(NamedTuple):
    """What was read from a file. `title` names its format."""

    title: str
    marks: Sheet
    encoding: str

    def doubts(self, path: Path) -> list[str]:
        """Sentences for the user."""
        if self.encoding.lower().startswith(("ascii", "utf")):
            return []
        return [
            f"{path.name} is not in Unicode, and was read as {self.encoding}. "
            "If its letters look wrong, save it as UTF-8."
        ]


def _holding(*parts: str) -> frozenset[str]:
    return frozenset({"ends", *parts})


_RAVEN = _holding("recordings", "points", "tiers", "scores", "comments", *audacity.FREQUENCIES)

# Of formats that share an extension, the first is the default.
FORMATS = {
    each.name: each
    for each in (
        Format("csv", "CSV", (".csv",), EVERYTHING, earmark_csv.write),
        # Without a byte-order mark, Excel garbles accents. With one, many scripts miss the first heading.
        Format(
            "excel", "CSV for spreadsheets", (".csv",), EVERYTHING, earmark_csv.write, encoding="utf-8-sig"
        ),
        Format("json", "JSON", (".json",), EVERYTHING, earmark_json.write),
        Format(
            "audacity",
            "Audacity labels",
            (".txt",),
            _holding("points", *audacity.FREQUENCIES),
            audacity.write,
        ),
        Format(
            "textgrid",
            "Praat TextGrid",
            (".TextGrid",),
            _holding("points", "lines", "tiers"),
            textgrid.write,
            textgrid.changes,
        ),
        Format("eaf", "ELAN EAF", (".eaf",), _holding("lines", "tiers"), eaf.write, eaf.changes),
        Format("rttm", "RTTM", (".rttm",), _holding("recordings", "lines"), rttm.write, rttm.changes),
        Format("raven", "Raven table", (".selections.txt", ".tsv"), _RAVEN, raven.write),
        Format("vtt", "WebVTT", (".vtt",), _holding("lines"), subtitles.write_vtt),
        Format("srt", "SRT", (".srt",), _holding("lines"), subtitles.write_srt),
        Format("wav", "WAV copy with cue markers", (".wav", ".bwf"), _holding("points", "lines", "comments")),
        Format("log", "Airing log", (".log.csv",), EVERYTHING, airings.write, encoding="utf-8-sig"),
        Format("chapters", "Chapter list", (".chapters.txt",), frozenset({"points"}), chapters.write_list),
        Format(
            "ffmetadata", "FFmpeg chapters", (".ffmetadata", ".ffmeta"), _holding(), chapters.write_ffmetadata
        ),
        Format("clips", "Audio clips", (), EVERYTHING),
        Format("project", "Earmark project", (".earmark",), EVERYTHING),
    )
}

# The more particular come first: a Raven table, for one, would also pass for Earmark's CSV.
_READERS = (
    ("ELAN EAF", eaf.recognises, eaf.read),
    ("WebVTT", subtitles.recognises_vtt, subtitles.read),
    ("JSON", earmark_json.recognises, earmark_json.read),
    ("Praat TextGrid", textgrid.recognises, textgrid.read),
    ("SRT", subtitles.recognises_srt, subtitles.read),
    ("Raven table", raven.recognises, raven.read),
    ("Audition markers", audition.recognises, audition.read),
    ("Reaper markers", reaper.recognises, reaper.read),
    ("CSV", earmark_csv.recognises, earmark_csv.read),
    ("RTTM", rttm.recognises, rttm.read),
    ("Audacity labels", audacity.recognises, audacity.read),
)


def output_format(path: Path, name: str | None = None) -> Format:
    """The format that is named, or else the one that the path's extension stands for."""
    if name:
        if name.lower() not in FORMATS:
            raise UsageError(f"There is no format {quoted(name)}. Choose from: {', '.join(FORMATS)}.")
        return FORMATS[name.lower()]
    if fitting := [each for each in FORMATS.values() if suffix_of(path, each)]:
        return max(fitting, key=lambda each: len(suffix_of(path, each)))
    suffixes = dict.fromkeys(each.suffixes[0] for each in FORMATS.values() if each.suffixes)
    raise UsageError(
        f"Cannot tell a format from the name {path.name}. End it with one of {' '.join(suffixes)}"
    )


def suffix_of(path: Path, format: Format) -> str:
    """The end of the path's name that stands for this format, if any does."""
    return next(
        (path.name[-len(each) :] for each in format.suffixes if path.name.lower().endswith(each.lower())), ""
    )


def read_labels(path: Path) -> Labels:
    """The content decides the format."""
    try:
        if path.exists() and not path.is_file():
            raise Malformed("it is a folder" if path.is_dir() else "it is not an ordinary file")
        with path.open("rb") as file:
            beginning = file.read(4096)
            if wav.recognises(beginning):
                return Labels("WAV cue markers", *wav.read(path))
            if not is_text(beginning):
                raise Malformed("it is neither a label file nor a WAV file")
            if path.stat().st_size > LARGEST_FILE:
                raise LimitError(
                    f"Cannot read {path}: label files are limited to {LARGEST_FILE // 10**6} MB."
                )
            data = beginning + file.read()
        encoding = encoding_of(data)
        return Labels(*_parse(decode(data, encoding)), encoding)
    except OSError as error:
        raise EarmarkError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Malformed as error:
        place = f"{path}, line {error.line}" if error.line else path
        raise EarmarkError(f"Cannot read {place}: {error}.") from error


def _parse(text: str) -> tuple[str, Sheet]:
    if not text or text.isspace():
        return "Empty file", Sheet.of([])
    for title, recognises, read in _READERS:
        if recognises(text):
            with in_bulk():
                marks = read(text)
            if len(marks) > MOST_MARKS:
                raise Malformed(TOO_MANY)
            return title, marks
    first = text.lstrip().partition("\n")[0]
    raise Malformed(
        f"{quoted(first)} begins no label format that Earmark knows; tables need columns start and end",
        text.count("\n", 0, len(text) - len(text.lstrip())) + 1,
    )


def is_text(beginning: bytes) -> bool:
    """Whether a file that begins so could be text. Sound, in any container, has zero bytes early on."""
    return b"\0" not in beginning or beginning[:2] in (b"\xff\xfe", b"\xfe\xff")


def looks_like_labels(path: Path) -> bool:
    """A quick look, to tell a label file from a recording. One that is misshapen counts by its extension."""
    beginning = _beginning(path)
    if not beginning or not is_text(beginning):
        return False
    # What tells the formats apart is ASCII, whatever the encoding.
    text = beginning.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    named = any(suffix_of(path, each) for each in FORMATS.values() if each.write)
    return named or any(recognises(text) for _, recognises, _ in _READERS)


def read_cues(recording: Path) -> Sheet:
    """The markers in a recording, which has none unless it is a WAV file."""
    return read_labels(recording).marks if wav.recognises(_beginning(recording)) else Sheet.of([])


def _beginning(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(8192)
    return b""
