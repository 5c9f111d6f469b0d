import shutil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from earmark.gui.recordings.panel import RecordingsPanel
from earmark.gui.shell.cache import CacheDialog
from earmark.model import Annotation, Source, Span
from earmark.workflows.cache import cache_usage, cap_cache
from earmark.workflows.recordings import cached_recording
from tests.gui.gestures import (
    click_button,
    open_file,
    press,
    run_command,
    settle,
)
from tests.support import let_files_age, programme, tune, write


def archive(folder, count=3):
    paths = [
        write(folder / f"day {number}" / "news.wav", programme(2, seed=number)) for number in range(count)
    ]
    let_files_age()
    return paths


def cells(panel, column):
    return [panel.model.index(row, column).data() for row in range(panel.model.rowCount())]


def test_a_folder_indexes_in_the_background_and_bad_files_are_flagged(window, tmp_path):
    paths = archive(tmp_path)
    (tmp_path / "day 2" / "torn.mp3").write_bytes(b"")
    open_file(window, tmp_path)
    panel = window.findChild(RecordingsPanel)
    assert cells(panel, 0) == ["day 0/news.wav", "day 1/news.wav", "day 2/news.wav", "torn.mp3"]
    assert all(cached_recording(Source(path)) for path in paths)
    states = [panel.model.state(name)[2] for name in panel.model.names]
    assert states[:3] == ["Indexed"] * 3
    assert states[3].endswith("torn.mp3 is empty.")
    assert window.view.source.path == paths[0]


def test_a_folder_is_listed_as_people_count(window, tmp_path):
    names = ["day 1.wav", "Day 2.wav", "day 10.wav"]
    for name in names:
        write(tmp_path / name, tune(1))
    open_file(window, tmp_path)
    assert cells(window.findChild(RecordingsPanel), 0) == names


def test_a_folder_opens_on_its_first_readable_file(window, tmp_path):
    paths = archive(tmp_path, 2)
    (tmp_path / "broken.wav").write_text("no sound")
    open_file(window, tmp_path)
    assert window.view.source.path == paths[0]


def test_the_list_counts_sorts_filters_opens_and_removes(window, tmp_path):
    paths = archive(tmp_path)
    open_file(window, tmp_path)
    panel = window.findChild(RecordingsPanel)
    window.marks.add(Annotation(str(paths[n]), Span(0, 9), "a", "Jingles") for n in (1, 2, 2))
    settle(window)
    assert cells(panel, 1) == ["", "1", "2"]
    press(window, "Ctrl+PgDown")
    settle(window)
    assert window.view.source.path == paths[1]
    panel.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert cells(panel, 1) == ["2", "1", ""]
    panel.filter.setText("NEWS 2")
    panel.table.setFocus()
    panel.table.selectRow(0)
    settle(window)
    assert window.view.source.path == paths[2]
    press(window, "Del")
    assert (cells(panel, 0), window.view.recording, window.marks.count()) == ([], None, 1)
    assert paths[2].exists()
    press(window, "Ctrl+Z")
    settle(window)
    assert cells(panel, 1) == ["2"]


def test_sorting_by_name_puts_2_before_10(window, tmp_path):
    open_file(window, *(write(tmp_path / f"tape {n}.wav", programme(1, seed=n)) for n in (10, 2, 1)))
    panel = window.findChild(RecordingsPanel)
    panel.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert cells(panel, 0) == ["tape 1.wav", "tape 2.wav", "tape 10.wav"]
    panel.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert cells(panel, 0) == ["tape 10.wav", "tape 2.wav", "tape 1.wav"]


def test_background_indexing_stops_at_the_caches_cap(window, tmp_path):
    archive(tmp_path, 5)
    cap_cache(50_000)
    open_file(window, tmp_path)
    assert any("The cache is full" in text for text in window.messages.history)


def test_the_cache_can_be_seen_capped_and_cleared(window, show, tmp_path):
    open_file(window, shutil.copy(show, tmp_path))
    run_command(window, "file.cache")
    dialog = window.findChild(CacheDialog)
    assert dialog.usage.text().endswith("GB, for 1 recording")
    dialog.cap.setValue(1.5)
    dialog.apply.click()
    settle(window)
    assert cache_usage().cap == 1_500_000_000
    dialog.clear.click()
    click_button(dialog.findChild(QMessageBox), "Clear")
    settle(window)
    assert dialog.usage.text() == "0.0 MB of 1.5 GB, for 0 recordings"
    dialog.reject()
    assert window.view.recording.waveform(window.view.extent, 10).any()


def test_the_list_follows_a_cleared_cache(window, tmp_path):
    archive(tmp_path)
    open_file(window, tmp_path)
    dialog = CacheDialog(window)
    settle(window)
    dialog.clear.click()
    click_button(dialog.findChild(QMessageBox), "Clear")
    settle(window)
    model = window.findChild(RecordingsPanel).model
    assert [model.state(name)[2] for name in model.names] == ["Not indexed yet"] * 3
    assert cache_usage().recordings == 0
