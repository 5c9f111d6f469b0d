"""The window when the disk lets it down."""

import shutil

import pytest

from earmark.model import Span
from tests.gui.gestures import (
    hear_out,
    open_file,
    press,
    settle,
)
from tests.gui.window.material import AIRINGS, LENGTH, RATE, hit_starts

FIRST_AIRING = Span.from_seconds(AIRINGS[0], AIRINGS[0] + LENGTH)


@pytest.fixture
def own_show(window, show, tmp_path):
    path = shutil.copy(show, tmp_path / "show.wav")
    open_file(window, path)
    return path


def find_first_airing(window):
    window.view.select(FIRST_AIRING)
    press(window, "Ctrl+F")
    settle(window)


def test_a_recording_that_is_deleted_while_open_is_still_drawn_and_searched(window, own_show):
    own_show.unlink()
    window.view.show(Span.from_seconds(3, 3.1))
    settle(window)
    find_first_airing(window)
    assert hit_starts(window) == pytest.approx(AIRINGS, abs=0.11)
    assert {mark.details["verified"] for mark in window.marks.marks()} == {"no"}
    press(window, "Space")
    hear_out(window)
    assert f"Cannot read {own_show}" in window.messages.history[-1]


def test_a_recording_that_grows_while_open_keeps_its_marks_and_opens_longer(window, own_show):
    find_first_airing(window)
    with own_show.open("ab") as file:
        file.write(own_show.read_bytes()[-4 * RATE * 20 :])
    assert window.view.recording.read(FIRST_AIRING).any()
    open_file(window, own_show)
    assert window.view.extent.length_seconds == 50
    assert hit_starts(window) == list(AIRINGS)
    find_first_airing(window)
    assert hit_starts(window) == [*AIRINGS, 32, 44]


def test_with_nowhere_to_write_the_window_opens_and_says_what_it_cannot_do(
    sound, new_window, show, monkeypatch
):
    # Nothing can be made inside a file, not even by the superuser.
    for name in ("EARMARK_CACHE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(show / name))
    window = new_window()
    open_file(window, show)
    assert window.view.recording is None
    assert "set EARMARK_CACHE" in window.messages.history[-1]
    assert not window.marks.recordings()
