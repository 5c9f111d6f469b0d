import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.model import SECOND, UsageError, ticks
from earmark.model.timecode import DAY, TimeFormat, format_time, parse_time

NTSC_FRAME = SECOND * 1001 // 30_000
LATE = ticks(23.5 * 3600)


@pytest.mark.parametrize(
    ("position", "style", "text"),
    [
        (ticks(3723.5), TimeFormat.HMS, "1:02:03.500"),
        (ticks(59.9996), TimeFormat.HMS, "0:01:00.000"),
        (ticks(-1.5), TimeFormat.HMS, "-0:00:01.500"),
        (ticks(3723.5), TimeFormat.SECONDS, "3723.500"),
        (ticks(3723.5), TimeFormat.SMPTE_25, "01:02:03:12"),
        (1799 * NTSC_FRAME, TimeFormat.SMPTE_2997, "00:00:59;29"),
        (1800 * NTSC_FRAME, TimeFormat.SMPTE_2997, "00:01:00;02"),
        (17_982 * NTSC_FRAME, TimeFormat.SMPTE_2997, "00:10:00;00"),
        (107_892 * NTSC_FRAME, TimeFormat.SMPTE_2997, "01:00:00;00"),
        (ticks(3600), TimeFormat.CLOCK, "00:30:00.000"),
    ],
)
def test_known_times(position, style, text):
    assert format_time(position, style, LATE) == text


@pytest.mark.parametrize("text", ["83.5", " 83,5 ", "1:23.5", "0:01:23,500", "83.5 s", "00:01:23:12"])
def test_times_as_people_type_them(text):
    assert parse_time(text, TimeFormat.SMPTE_24) == ticks(83.5)


def test_clock_time_runs_past_midnight_and_needs_a_start():
    assert parse_time("0:30", TimeFormat.CLOCK, LATE) == ticks(3600)
    assert parse_time("0:30", TimeFormat.CLOCK) == ticks(30)
    assert format_time(ticks(30), TimeFormat.CLOCK) == "0:00:30.000"


@pytest.mark.parametrize(
    "text", ["", ".", "soon", "-3", "1:75", "1:", "nan", "1e9", "0:00:01:30", "0:01:00;00"]
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(UsageError):
        parse_time(text, TimeFormat.SMPTE_2997)


@settings(max_examples=300)
@given(st.integers(0, DAY - SECOND), st.sampled_from(TimeFormat), st.integers(0, DAY - 1))
def test_what_is_shown_can_be_typed_back(position, style, clock_start):
    text = format_time(position, style, clock_start)
    typed = parse_time(text, style, clock_start)
    assert format_time(typed, style, clock_start) == text
    assert abs(typed - position) <= (SECOND // 24 if "SMPTE" in style.name else SECOND // 2000)
