"""What users have typed or decided outlasts the commands that write beside it."""

from dataclasses import replace
from pathlib import Path

import pytest

import earmark
from earmark.model import EarmarkError, EarmarkWarning, Job, Source, Span, Status
from earmark.workflows.segment.examples import read_examples
from tests import support
from tests.exchange.samples import QUIET, mark
from tests.review.making import hit

LABELS = "0\t1.5\tdog\n1.5\t3\tcat\n"


@pytest.fixture
def days(tmp_path):
    names = ("monday.wav", "tuesday.wav")
    return [support.write(tmp_path / "days" / name, support.tune(n, 3)) for n, name in enumerate(names)]


@pytest.mark.parametrize(
    "command",
    [
        ("train", "--marks"),
        ("validate", "--marks"),
        ("classify", "-m", "model", "--marks"),
        ("segment", "--no-detector", "--examples"),
    ],
)
def test_no_command_writes_over_its_labels(days, tmp_path, command):
    (labels := tmp_path / "labels.txt").write_text(LABELS)
    refused = support.invoke(*command, labels, days[0], "-o", labels)
    assert (refused.exit_code, labels.read_text()) == (2, LABELS)
    assert "Choose another name" in refused.stderr


def test_a_file_for_each_recording_replaces_no_input(tmp_path):
    inputs = [tmp_path / f"l.{day}.txt" for day in ("monday", "tuesday")]
    for path in inputs:
        path.write_text(LABELS)
        support.write(tmp_path / f"{path.stem[2:]}.wav", support.tune(0))
    with pytest.raises(EarmarkError, match="also an input"):
        earmark.convert(inputs, tmp_path / "l.txt", job=QUIET)
    assert [path.read_text() for path in inputs] == [LABELS] * 2


@pytest.mark.parametrize("suffix", [".txt", ".TextGrid"])
def test_a_file_that_is_emptied_is_copied_once(days, tmp_path, suffix):
    (own := tmp_path / f"l.tuesday{suffix}").write_text(LABELS)
    for _ in range(2):
        marks = [mark(1, 2, "a", str(days[0]))]
        earmark.write_marks(marks, tmp_path / f"l{suffix}", sources=map(Source, days), job=QUIET)
    assert not earmark.read_marks(own)
    assert [path.read_text() for path in tmp_path.glob("*.old*")] == [LABELS]


def test_decisions_made_in_a_table_reach_the_project_but_overrule_none(tmp_path):
    project, table, notices = tmp_path / "p.earmark", tmp_path / "p.csv", []
    earmark.write_marks([hit(0), hit(10), hit(20), hit(30, status=Status.ACCEPTED)], project)
    edited = [
        replace(hit(0), status=Status.REJECTED),
        replace(hit(10), status=Status.ACCEPTED, comment="good"),
        hit(20),
        replace(hit(30), status=Status.REJECTED),
    ]
    rows = (f"{m.recording},{m.start},{m.end},{m.label},{m.status},{m.comment}\n" for m in edited)
    table.write_text("recording,start,end,label,status,comment\n" + "".join(rows))
    assert earmark.convert(table, project, job=Job(on_notice=notices.append)).count == 2
    assert [(m.status, m.comment) for m in earmark.read_marks(project)] == [
        ("rejected", ""),
        ("accepted", "good"),
        ("proposed", ""),
        ("accepted", ""),
    ]
    assert "For 1 mark, the project keeps" in notices[-1]


def test_a_file_without_statuses_accepts_nothing(days, tmp_path):
    earmark.write_marks([hit(1, recording=str(days[0]))], project := tmp_path / "p.earmark")
    earmark.convert(project, labels := days[0].with_suffix(".txt"), job=QUIET)
    assert earmark.convert(labels, project).count == 0


@pytest.mark.parametrize("move", [Path.rename, lambda old, new: new.symlink_to(old)])
def test_a_rejection_holds_when_the_recording_is_reached_by_another_path(days, tmp_path, move):
    project, old, new = tmp_path / "p.earmark", str(days[0]), str(tmp_path / "other" / days[0].name)
    earmark.write_marks([hit(0, recording=old, status=Status.REJECTED), hit(5, recording=old)], project)
    move(days[0].parent, tmp_path / "other")
    earmark.write_marks([hit(0, recording=new), hit(5, recording=new)], project, job=QUIET)
    kept = old if days[0].exists() else new
    assert [(m.recording, m.status) for m in earmark.read_marks(project)] == [
        (kept, "rejected"),
        (kept, "proposed"),
    ]


def test_a_run_on_another_channel_says_so_and_one_on_another_track_is_refused(days, tmp_path):
    marks, project = [hit(0, recording=str(days[0]))], tmp_path / "p.earmark"
    earmark.write_marks(marks, project, sources=[Source(days[0], channel=1)])
    with pytest.warns(EarmarkWarning, match="another channel"):
        earmark.write_marks(marks, project, sources=[Source(days[0], channel=2)])
    with pytest.raises(EarmarkError, match="on track 1, not 2"):
        earmark.write_marks(marks, project, sources=[Source(days[0], track=2)])


def test_labels_named_after_one_recording_are_not_put_on_another(days):
    (labels := days[1].with_suffix(".txt")).write_text("0\t1\tAnna\n1\t2\tanna\n")
    assert {each.recording for each in earmark.read_marks(labels, recordings=days[0])} == {str(days[1])}
    examples = read_examples(labels, [Source(days[0])], Job())
    assert {(each.recording, each.label) for each in examples} == {(str(days[1]), "Anna")}


def test_a_project_gives_rttm_only_its_speakers_unless_tiers_are_named(tmp_path):
    project, out = tmp_path / "p.earmark", tmp_path / "p.rttm"
    earmark.write_marks([mark(0, 1, "Ann", tier="Speakers"), mark(0, 1, "true", tier="Reference")], project)
    for tiers, label in (((), "Ann"), ("reference", "true")):
        earmark.convert(project, out, tiers=tiers, job=QUIET)
        assert [each.label for each in earmark.read_marks(out)] == [label]


def test_a_script_may_give_paths_and_spans(days, tmp_path):
    earmark.write_marks([mark(1, 2, "a", days[0])], tmp_path / "a.json")
    (found,) = earmark.find(days[0], days[0], span=earmark.read_marks(tmp_path / "a.json")[0].span)
    assert found.span.coincides(Span.from_seconds(1, 2))
