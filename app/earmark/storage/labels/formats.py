"""The table of output formats: how each is chosen, and what it can hold."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path

from earmark.model import UsageError
from earmark.model.errors import check_choice
from earmark.model.tiers import CHAPTERS_TIER, JINGLES_TIER, REPEATS_TIER, SPEAKERS_TIER
from earmark.storage.labels import (
    airings,
    audacity,
    chapters,
    eaf,
    earmark_csv,
    earmark_json,
    raven,
    rttm,
    subtitles,
    textgrid,
)
from earmark.storage.sheet import Sheet

EVERYTHING = frozenset(
    {"recordings", "ends", "points", "lines", "tiers", "scores", "statuses", "origins", "comments", "details"}
)


@dataclass(frozen=True)
class Format:
    """An output. `holds` is a part of EVERYTHING, and may name single details. Only text has a `write`.

    Of a project's tiers it is meant for the first in `tiers` that has marks, or for all if there is none.
    """

    name: str
    title: str
    suffixes: tuple[str, ...]
    holds: frozenset[str]
    write: Callable[[Sheet], str] | None = None
    changes: Callable[[Sheet], list[str]] = lambda marks: []
    encoding: str = "utf-8"
    tiers: tuple[str, ...] = ()

    def usual_tier(self, present: Container[str]) -> str | None:
        return next((tier for tier in self.tiers if tier in present), None)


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
        Format(
            "rttm",
            "RTTM",
            (".rttm",),
            _holding("recordings", "lines"),
            rttm.write,
            rttm.changes,
            tiers=(SPEAKERS_TIER,),
        ),
        Format("raven", "Raven table", (".selections.txt", ".tsv"), _RAVEN, raven.write),
        Format("vtt", "WebVTT", (".vtt",), _holding("lines"), subtitles.write_vtt),
        Format("srt", "SRT", (".srt",), _holding("lines"), subtitles.write_srt),
        Format("wav", "WAV copy with cue markers", (".wav", ".bwf"), _holding("points", "lines", "comments")),
        Format(
            "log",
            "Airing log",
            (".log.csv",),
            EVERYTHING,
            airings.write,
            encoding="utf-8-sig",
            tiers=(JINGLES_TIER, REPEATS_TIER),
        ),
        Format(
            "chapters",
            "Chapter list",
            (".chapters.txt",),
            frozenset({"points"}),
            chapters.write_list,
            tiers=(CHAPTERS_TIER,),
        ),
        Format(
            "ffmetadata",
            "FFmpeg chapters",
            (".ffmetadata", ".ffmeta"),
            _holding(),
            chapters.write_ffmetadata,
            tiers=(CHAPTERS_TIER,),
        ),
        Format("clips", "Audio clips", (), EVERYTHING),
        Format("project", "Earmark project", (".earmark",), EVERYTHING),
    )
}


def output_format(path: Path, name: str | None = None) -> Format:
    """The format that is named, or else the one that the path's extension stands for."""
    if name:
        check_choice("format", name.lower(), FORMATS)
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
