"""WebVTT and SRT."""

import html
import re
from array import array

import numpy as np

from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import one_line, quoted
from earmark.storage.labels.text import Malformed, head
from earmark.storage.labels.times import clock, milliseconds, ticks_of
from earmark.storage.sheet import Sheet, each_distinct

_EXAMPLE = "00:01:02.500 --> 00:01:04.000"
_TIME = r"(?:(\d{1,6}):)?([0-5]?\d):([0-5]?\d(?:[.,]\d+)?)"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_BROKEN_TIMING = re.compile(r"\s*\d+:\d\d[\d:.,]*\s*[-–—>]+\s*\d+:\d\d[\d:.,]*\s*$")
_SKIPPED = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\an?\d+\}")


def recognises_vtt(text: str) -> bool:
    return text[:1000].lstrip().upper().startswith("WEBVTT")


def recognises_srt(text: str) -> bool:
    return any(re.match(r"\s*\d+:\d\d[\d:.,]*\s*-->", line) for line in head(text, 10))


def read(text: str) -> Sheet:
    timings, lines, payloads = _cues(text)
    # Hours, minutes and seconds of the start, then of the end.
    fields = np.array(timings).reshape(-1, 2, 3)
    starts, ends = (fields * [3600, 60, 1]).sum(axis=2).T
    said = each_distinct(_plain, payloads)
    tiers, comments = [""] * len(said), [""] * len(said)
    for row, payload in enumerate(payloads):
        if "<v" in payload and (voice := _VOICE.search(payload)):
            name = html.unescape(voice[1]).strip()
            tiers[row], comments[row], said[row] = SPEAKERS_TIER, "" if said[row] == name else said[row], name
    return Sheet.filled(*ticks_of(starts, ends, lines.__getitem__), label=said, tier=tiers, comment=comments)


def _cues(text: str) -> tuple[array, list[int], list[str]]:
    """Six numbers for each cue's times, the line that they are on, and its text."""
    timings = array("d")
    lines: list[int] = []
    cues: list[list[str]] = []
    words: list[str] | None = None  # of the cue that is being read
    skipping = False
    stray: tuple[int, str] | None = None  # a line outside any cue, which can only be the next cue's name
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            words, skipping = None, False
        elif "-->" in line and (timing := _TIMING.match(line.replace(",", "."))):
            if words and words[-1].isdigit():
                words.pop()  # the number of a cue that follows with no empty line
            words, skipping, stray = [], False, None
            timings.extend(map(float, timing.groups("0")))
            lines.append(number)
            cues.append(words)
        elif words is None and (skipping or _SKIPPED.match(line)):
            skipping = True
        elif "-->" in line or (words is None and ":" in line and _BROKEN_TIMING.match(line)):
            raise Malformed(f"{quoted(line)} is not two times such as {_EXAMPLE}", number)
        elif words is not None:
            words.append(line)
        elif stray and cues:
            break
        else:
            stray = number, line
    if stray:
        raise Malformed(f"{quoted(stray[1])} is not followed by times such as {_EXAMPLE}", stray[0])
    return timings, lines, list(map("\n".join, cues))


def _plain(payload: str) -> str:
    return html.unescape(_TAG.sub("", payload) if "<" in payload or "{" in payload else payload).strip()


def write_vtt(marks: Sheet) -> str:
    cues, marks = ["WEBVTT\n"], marks.in_time_order()
    texts = each_distinct(_escaped, marks.label)
    for start, end, text, tier, comment in zip(
        *milliseconds(marks), texts, marks.tier, marks.comment, strict=True
    ):
        if is_voice(tier, text):
            text = f"<v {one_line(text)}>{_escaped(comment) or one_line(text)}"
        # Some readers pass over a cue that has no text.
        cues.append(f"{clock(start)} --> {clock(end)}\n{text or '&nbsp;'}\n")
    return "\n".join(cues)


def is_voice(tier: str, label: str) -> bool:
    return tier == SPEAKERS_TIER and bool(label.strip())


def write_srt(marks: Sheet) -> str:
    marks = marks.in_time_order()
    cues = zip(*milliseconds(marks), each_distinct(_escaped_sparingly, marks.label), strict=True)
    return "".join(
        f"{number}\n{clock(start, ',')} --> {clock(end, ',')}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def _escaped_sparingly(label: str) -> str:
    """Many players show an SRT file's escapes as they are, so only text that would be misread gets them."""
    text = _without_empty_lines(label)
    return _escaped(text) if "-->" in text or _TAG.search(text) or html.unescape(text) != text else text


def _escaped(text: str) -> str:
    return html.escape(_without_empty_lines(text), quote=False).replace("{\\", "&#123;\\")


def _without_empty_lines(text: str) -> str:
    if text.isprintable():
        return text.strip()
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
