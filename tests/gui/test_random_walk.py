from tests.gui.random_walk import Walker


def test_a_random_walk_breaks_nothing_and_can_be_undone(window, tmp_path, monkeypatch):
    """The `window` fixture fails on any exception and any thread left. tests.benchmarks.walk goes further."""
    walker = Walker(window, tmp_path, 1, monkeypatch)
    walker.walk(200)
    # Jobs end when they will, so the same seed may just have begun a new project.
    for _ in range(50):
        if len(window.marks.project.history.done) > 3:
            break
        walker.walk(20)
    walker.undo_everything()
    assert len(window.marks.project.history.done) > 3
    # The window then closes in the middle of whatever this starts.
    walker.walk(20)
