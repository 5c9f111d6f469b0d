"""Reads a label file of any format, which its content decides."""

from pathlib import Path
from typing import NamedTuple

from earmark.audio import riff
from earmark.model import EarmarkError, LimitError
from earmark.model.paths import beginning
from earmark.model.wording import quoted
from earmark.storage.labels import (
    audacity,
    audition,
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
from earmark.storage.labels.encoding import decode, encoding_of
from earmark.storage.labels.formats import FORMATS, suffix_of
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed
from earmark.storage.sheet import Sheet, in_bulk

LARGEST_FILE = 256_000_000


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


def read_labels(path: Path) -> Labels:
    """The content decides the format."""
    try:
        if path.exists() and not path.is_file():
            raise Malformed("it is a folder" if path.is_dir() else "it is not an ordinary file")
        with path.open("rb") as file:
            first = file.read(4096)
            if riff.is_wav(first):
                return Labels("WAV cue markers", *wav.read(path))
            if not is_text(first):
                raise Malformed("it is neither a label file nor a WAV file")
            if path.stat().st_size > LARGEST_FILE:
                raise LimitError(
                    f"Cannot read {path}: label files are limited to {LARGEST_FILE // 10**6} MB."
                )
            data = first + file.read()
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


def is_text(first: bytes) -> bool:
    """Whether a file that begins so could be text. Sound, in any container, has zero bytes early on."""
    return b"\0" not in first or first[:2] in (b"\xff\xfe", b"\xfe\xff")


def looks_like_labels(path: Path) -> bool:
    """A quick look, to tell a label file from a recording. One that is misshapen counts by its extension."""
    first = beginning(path, 8192)
    if not first or not is_text(first):
        return False
    # What tells the formats apart is ASCII, whatever the encoding.
    text = first.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    named = any(suffix_of(path, each) for each in FORMATS.values() if each.write)
    return named or any(recognises(text) for _, recognises, _ in _READERS)


def read_cues(recording: Path) -> Sheet:
    """The markers in a recording, which has none unless it is a WAV file."""
    return read_labels(recording).marks if riff.is_wav(beginning(recording, 12)) else Sheet.of([])
