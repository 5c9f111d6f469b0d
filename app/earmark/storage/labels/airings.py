"""The airing log: how often, for how long and when each jingle airs in each recording. Written only."""

from collections import defaultdict
from collections.abc import Mapping

from earmark.model import Span, seconds
from earmark.model.timecode import TimeFormat, format_time
from earmark.storage.labels.delimited import write_table
from earmark.storage.labels.formulas import guard
from earmark.storage.sheet import Sheet

_HEADINGS = (
    "jingle",
    "recording",
    "count",
    "total_seconds",
    "total_time",
    "timecodes",
    "clock_times",
    "tier",
)


def write(
    marks: Sheet,
    style: TimeFormat = TimeFormat.HMS,
    clock_starts: Mapping[str, int] | None = None,
) -> str:
    """`clock_starts` are in ticks since midnight."""
    airings: dict[tuple[str, str, str], list[Span]] = defaultdict(list)
    for mark in marks.in_time_order():
        airings[mark.tier, mark.label, mark.recording].append(mark.span)
    rows = []
    for (tier, label, recording), spans in sorted(airings.items(), key=lambda item: item[0]):
        total, clock = sum(span.length for span in spans), (clock_starts or {}).get(recording)
        rows.append(
            (
                guard(label),
                guard(recording),
                str(len(spans)),
                f"{seconds(total):.3f}",
                format_time(total),
                _listed(spans, style, None),
                "" if clock is None else _listed(spans, TimeFormat.CLOCK, clock),
                guard(tier),
            )
        )
    return write_table(_HEADINGS, list(zip(*rows, strict=True)))


def _listed(spans: list[Span], style: TimeFormat, clock: int | None) -> str:
    return guard(
        "; ".join(f"{format_time(s.start, style, clock)}–{format_time(s.end, style, clock)}" for s in spans)
    )
