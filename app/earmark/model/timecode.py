"""Positions as text: elapsed time, seconds, SMPTE frames or the time of day."""

import re
from enum import StrEnum

from earmark.model.errors import UsageError
from earmark.model.time import SECOND, nearest

DAY = 86_400 * SECOND


class TimeFormat(StrEnum):
    HMS = "hms"
    SECONDS = "seconds"
    SMPTE_24 = "smpte24"
    SMPTE_25 = "smpte25"
    SMPTE_2997 = "smpte29.97"
    SMPTE_30 = "smpte30"
    CLOCK = "clock"

    @property
    def caption(self) -> str:
        return _CAPTIONS[self]


_CAPTIONS = {
    TimeFormat.HMS: "h:mm:ss.mmm",
    TimeFormat.SECONDS: "Seconds",
    TimeFormat.SMPTE_24: "SMPTE, 24 frames",
    TimeFormat.SMPTE_25: "SMPTE, 25 frames",
    TimeFormat.SMPTE_2997: "SMPTE, 29.97 drop-frame",
    TimeFormat.SMPTE_30: "SMPTE, 30 frames",
    TimeFormat.CLOCK: "Clock Time",
}

# Frames counted in a second, and ticks in a frame.
_FRAMES = {
    TimeFormat.SMPTE_24: (24, SECOND // 24),
    TimeFormat.SMPTE_25: (25, SECOND // 25),
    TimeFormat.SMPTE_2997: (30, SECOND * 1001 // 30_000),
    TimeFormat.SMPTE_30: (30, SECOND // 30),
}

# Drop-frame counting skips the numbers 0 and 1 at the start of each minute but every tenth.
_DROP_MINUTE = 60 * 30 - 2
_DROP_TEN_MINUTES = 10 * _DROP_MINUTE + 2

_TIMECODE = re.compile(r"(\d{1,5}):(\d\d?):(\d\d?)[:;](\d\d?)")
_TIME = re.compile(r"((?:\d{1,9}:){0,2})(\d{1,9}|(?=[.,]\d))(?:[.,](\d{0,30}))?\s*s?")


def format_time(
    ticks: int, style: TimeFormat = TimeFormat.HMS, clock_start: int | None = None, *, decimals: int = 3
) -> str:
    """`clock_start` is in ticks since midnight. Without one, clock time falls back to elapsed time."""
    on_clock = style is TimeFormat.CLOCK and clock_start is not None
    ticks = int(ticks) + (clock_start or 0) * on_clock
    if ticks < 0 and not on_clock:
        return "-" + format_time(-ticks, style, decimals=decimals)
    if style in _FRAMES:
        return _format_frames(ticks, style)
    unit = 10**decimals
    seconds, part = divmod(nearest(ticks * unit, SECOND), unit)
    fraction = f".{part:0{decimals}}" if decimals else ""
    if style is TimeFormat.SECONDS:
        return f"{seconds}{fraction}"
    hours = f"{seconds // 3600 % 24:02}" if on_clock else seconds // 3600
    return f"{hours}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def frame_length(style: TimeFormat) -> int | None:
    """In ticks, if the style counts frames."""
    return _FRAMES[style][1] if style in _FRAMES else None


def parse_time(text: str, style: TimeFormat = TimeFormat.HMS, clock_start: int | None = None) -> int:
    """The ticks that `text` names: `s`, `m:ss` or `h:mm:ss` with any decimals, or `hh:mm:ss:ff`.

    On the clock, `14:30` is hours and minutes, and a time before `clock_start` lies on the next day.
    """
    text = text.strip()
    if timecode := _TIMECODE.fullmatch(text):
        return _parse_frames(text, style, *map(int, timecode.groups()))
    time = _TIME.fullmatch(text)
    if not time:
        example = format_time(83 * SECOND + SECOND // 2, style, clock_start)
        raise UsageError(f"“{text}” is not a time. Write it like {example}.")
    fields = [int(field or 0) for field in (time[1] + time[2]).split(":")]
    digits = time[3] or ""
    if any(field >= 60 for field in fields[1:]):
        raise UsageError(f"“{text}” is not a time: minutes and seconds go up to 59.")
    on_clock = style is TimeFormat.CLOCK and clock_start is not None and len(fields) > 1
    if on_clock and len(fields) == 2 and not digits:
        fields.append(0)
    ticks = sum(field * 60**place for place, field in enumerate(reversed(fields))) * SECOND
    ticks += nearest(int(digits or 0) * SECOND, 10 ** len(digits))
    if not on_clock:
        return ticks
    if len(fields) < 3 or ticks >= DAY:
        raise UsageError(f"“{text}” is not a time of day. Write it like 14:30:05.250.")
    elapsed = (ticks - (clock_start or 0)) % DAY
    # The recording's start, as shown, may have been rounded down.
    return 0 if DAY - elapsed <= SECOND // 2000 else elapsed


def _format_frames(ticks: int, style: TimeFormat) -> str:
    rate, frame_ticks = _FRAMES[style]
    number, separator = ticks // frame_ticks, ":"
    if style is TimeFormat.SMPTE_2997:
        tens, rest = divmod(number, _DROP_TEN_MINUTES)
        number, separator = number + 18 * tens + 2 * (max(0, rest - 2) // _DROP_MINUTE), ";"
    seconds, frame = divmod(number, rate)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frame:02}"


def _parse_frames(text: str, style: TimeFormat, hours: int, minutes: int, seconds: int, frame: int) -> int:
    if style not in _FRAMES:
        raise UsageError(f"“{text}” counts frames, but no frame rate is chosen.")
    rate, frame_ticks = _FRAMES[style]
    drops = style is TimeFormat.SMPTE_2997
    if (
        minutes >= 60
        or seconds >= 60
        or frame >= rate
        or (drops and minutes % 10 and not seconds and frame < 2)
    ):
        raise UsageError(f"There is no frame {text} in {style.caption}.")
    minutes += 60 * hours
    number = (60 * minutes + seconds) * rate + frame - drops * 2 * (minutes - minutes // 10)
    return number * frame_ticks
