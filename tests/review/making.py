"""Marks and projects for the tests of review and storage."""

import threading

import numpy as np

from earmark.model import Annotation, Jingle, Source, Span, Status, Tier
from earmark.storage.project import Filter, Project
from earmark.storage.project.database import Database
from earmark.storage.project.edits import kept as kept_edits
from earmark.storage.project.edits import marks
from earmark.storage.project.edits import recordings as recording_edits
from earmark.storage.project.edits import tiers as tier_edits

A, B = "/archive/a.wav", "/archive/b.wav"


def hit(start, end=None, label="ident", *, recording=A, tier="Jingles", score=0.9, **fields):
    span = Span.from_seconds(start, start + 2 if end is None else end)
    return Annotation(recording, span, label, tier, score, origin="find", **fields)


def note(start, end, label="", *, recording=A, tier="Notes"):
    return Annotation(recording, Span.from_seconds(start, end), label, tier, status=Status.ACCEPTED)


def places(found):
    return [(mark.start, mark.end, mark.label) for mark in found]


def read_project(path):
    """All saved marks, rejected ones too, but for the near misses that the project's sensitivity hides."""
    with Project(path) as project:
        return project.contents.find(Filter(floors=project.floors))


def rows(project):
    """Everything that an edit can change."""
    return {table: dict(rows) for table, rows in project.contents.tables.items()}


def many_hits(count, recordings, seed=0, seconds=86_400):
    random = np.random.default_rng(seed)
    starts, scores = random.uniform(0, seconds - 3, count).tolist(), random.random(count).tolist()
    return [
        hit(start, label=f"Jingle {number % 12}", recording=recordings[number % len(recordings)], score=score,
            details={"delta_bic": 900 * score - 100, "speed": 1 + score / 50})
        for number, (start, score) in enumerate(zip(starts, scores, strict=True))
    ]  # fmt: skip


def hold_up_saving(monkeypatch, error=None):
    """Commits in the background wait for the event that is returned, and then fail with any `error`."""
    released, write = threading.Event(), Database.write

    def slow_write(database, *arguments):
        if threading.current_thread() is not threading.main_thread():
            assert released.wait(30)
            if error:
                raise error
        write(database, *arguments)

    monkeypatch.setattr(Database, "write", slow_write)
    return released


def furnish(path):
    """A project with a row in every table. `version-1.earmark` was made by this."""
    recording = str(path.with_name("été 查找.wav"))
    with Project(path, create=True) as project:
        project.set_view("time_format", "smpte25")
        project.set_view("floors", {"Jingles": 0.5})
        with project.edit("Furnish") as draft:
            recording_edits.add_recordings(draft, [Source(path.with_name("été 查找.wav"), 2, 1)])
            tier_edits.add_tier(draft, Tier("Chapters", "#0072b2", hidden=True, locked=True))
            ids = marks.add(
                draft,
                [
                    hit(1, recording=recording, details={"delta_bic": -12.5, "check": "not verified"}),
                    hit(5, recording=recording, status=Status.REJECTED, comment="it's <b>speech</b>"),
                    hit(9, recording=recording),
                    note(3, 3, "point", recording=recording),
                ],
            )
            marks.remove(draft, [ids[2]])
            kept_edits.put_jingles(draft, [Jingle("ident", np.linspace(-1, 1, 9, dtype=np.float32), 8000)])
            kept_edits.keep(draft, "voice", "Host", b"\0\1\2")
    return path
