import numpy as np
import pytest

from earmark.model import Status, UsageError
from earmark.storage.labels.matching import match_names
from earmark.workflows.exchange.convert import convert
from earmark.workflows.exchange.export import write_marks
from earmark.workflows.exchange.reading import read_marks
from tests import support
from tests.exchange.samples import MARKS, QUIET, mark, places
from tests.review.making import hit

KNOWN = ["/x/2020/news.wav", "/x/2021/news.wav", "/x/Émission 1.flac", "/x/ES2004a.Mix-Headset.wav"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("/x/2020/news.wav", 0),
        ("D:\\tapes\\2021\\NEWS.WAV", 1),
        ("2021/news", 1),
        ("e\u0301mission_1", 2),
        ("Émission 1.wav", 2),
        ("ES2004a.Mix-Headset", 3),
        ("news.wav", None),
        ("/y/2022/news.wav", None),
        ("ES2004a", None),
    ],
)
def test_a_name_is_matched_only_where_it_means_one_recording(name, expected):
    assert match_names([name], KNOWN).get(name) == (None if expected is None else KNOWN[expected])


def test_two_recordings_of_one_name_do_not_both_become_a_third():
    assert match_names(["/a/2020/news.wav", "/a/2021/news.wav"], KNOWN[:1]) == {"/a/2020/news.wav": KNOWN[0]}
    assert match_names(["/a/2022/news.wav", "/a/2021/news.wav"], KNOWN[:1]) == {}


def test_a_path_that_leads_to_a_file_is_not_taken_for_its_namesake(tmp_path):
    one, other = (support.write(tmp_path / year / "news.wav", np.zeros(9)) for year in ("2020", "2021"))
    write_marks([mark(1, 2, "a", str(one))], tmp_path / "a.csv")
    assert read_marks(tmp_path / "a.csv", recordings=[other])[0].recording == str(one)


def test_nameless_marks_belong_to_the_recording_that_the_file_is_named_after(tmp_path):
    labels = tmp_path / "monday.txt"
    labels.write_text("1\t2\ta\n")
    convert(labels, tmp_path / "a.rttm")
    assert read_marks(tmp_path / "a.rttm")[0].recording == "monday"
    beside = support.write(tmp_path / "monday.wav", np.zeros(48_000))
    convert(labels, tmp_path / "copy.wav")
    assert places(read_marks(tmp_path / "copy.wav")) == [(1, 2, "a")]
    elsewhere = support.write(tmp_path / "other" / "x.wav", np.zeros(9))
    for recordings, expected in (((), beside), (elsewhere, elsewhere)):
        convert(labels, tmp_path / "a.csv", recordings=recordings)
        assert read_marks(tmp_path / "a.csv")[0].recording == str(expected)


def test_marks_go_into_a_project_once_and_come_out_again(tmp_path):
    project, odd = tmp_path / "a.earmark", mark(1 / 44_100, 7 / 3, "odd", tier="Notes")
    assert write_marks([*MARKS, odd, mark(8, 9, "no", status=Status.REJECTED)], project).count == 5
    for name in ("a.csv", "a.txt"):
        assert convert(project, tmp_path / name, job=QUIET).count == 4
        assert convert(tmp_path / "a.csv", project, job=QUIET).count == 0
    assert convert(project, tmp_path / "b.csv", tiers=["Notes"]).count == 2
    with pytest.raises(UsageError, match="The tiers are: “Jingles”, “Notes”"):
        convert(project, tmp_path / "b.csv", tiers=["Nots"])


@pytest.mark.parametrize(("name", "labels"), [("JINGLES", ["a"]), ("notes", ["c"]), ("NOTES", ["b", "c"])])
def test_a_tier_is_named_in_any_letter_case_and_an_exact_name_wins(tmp_path, name, labels):
    marks = [mark(1, 2, "a", tier="Jingles"), mark(3, 4, "b", tier="Notes"), mark(5, 6, "c", tier="notes")]
    write_marks(marks, tmp_path / "a.csv")
    convert(tmp_path / "a.csv", tmp_path / "b.csv", tiers=[name])
    assert [each.label for each in read_marks(tmp_path / "b.csv")] == labels


def test_converting_into_a_project_only_ever_adds(tmp_path):
    hits = [hit(0), hit(10), hit(20)]
    for count, added in ((2, 2), (3, 1), (1, 0)):
        write_marks(hits[:count], tmp_path / "a.csv")
        assert convert(tmp_path / "a.csv", tmp_path / "a.earmark", job=QUIET).count == added
    assert read_marks(tmp_path / "a.earmark") == hits


def test_the_input_is_not_replaced(tmp_path):
    write_marks(MARKS, tmp_path / "a.csv")
    with pytest.raises(UsageError, match="also an input"):
        convert(tmp_path / "a.csv", tmp_path / "a.csv")


def test_the_command(tmp_path):
    labels, out = write_marks(MARKS, tmp_path / "a.json").paths[0], tmp_path / "a.TextGrid"
    done = support.run_earmark("convert", labels, "-o", out)
    assert (done.returncode, done.stdout) == (0, "")
    assert "cannot hold: scores" in done.stderr and "Wrote 3 marks" in done.stderr
    assert "0:20:34.567" in support.run_earmark("convert", out).stdout
    assert support.run_earmark("convert", labels, "-o", tmp_path / "a.doc").returncode == 2
    labels.write_text("start,end\n1,2\n3,x\n")
    failed = support.run_earmark("convert", labels, "-o", out)
    assert failed.returncode == 1 and "line 3" in failed.stderr
    assert places(read_marks(out)) == places(MARKS)
