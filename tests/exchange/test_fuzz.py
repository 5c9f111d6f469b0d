"""Damaged files give marks or a message, and never another kind of error."""

import os
import random
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from earmark.model import EarmarkError, Jingle
from earmark.workflows.exchange.export import write_marks
from earmark.workflows.exchange.reading import read_marks
from earmark.workflows.search.library import read_library, write_library
from tests import support
from tests.exchange.samples import MARKS, QUIET, SUFFIXES

ROUNDS = int(os.environ.get("EARMARK_FUZZ_ROUNDS", 100))
_INSERTS = [
    b"",
    b"\n",
    b'"',
    b"\t",
    b",",
    b";",
    b"-",
    b":",
    b"[",
    b"{",
    b"<",
    b"\\",
    b" ",
    b"\0",
    b"\xff" * 4,
]
_INSERTS += [b"nan", b"inf", b"1e999", b"9" * 400, b"null", b"[]", b"true", b"\\ud800", b"-->", "²٣".encode()]
_TYPED = {
    "audition": "Name\tStart\tDuration\tTime Format\n"
    "The news at the top of the hour\t1:16.655\t0:01.000\tdecimal\n"
    "The weather for the weekend\t480\t0\t48000 Hz\nc\t0:00:01:12\t0:00:00:00\t25 fps\n",
    "reaper": "#,Name,Start,End,Length\nR1,a,0.000,86.000,86.000\nM1,b,1:07.000,,\n",
    "spreadsheet": "Title\nStart;End;Label;Score\n1.234,5;0:30:00,5;a;0,5\n",
}


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        insert = rng.choice([rng.choice(_INSERTS), rng.randbytes(1), data[other : other + rng.randrange(80)]])
        data[at : at + rng.choice([0, len(insert), len(insert), rng.randrange(12)])] = insert
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data


@pytest.mark.parametrize("format", [*SUFFIXES, "wav", *_TYPED])
def test_damaged_label_files(tmp_path, format):
    path, rng = tmp_path / "labels", random.Random(format)
    if format in _TYPED:
        path.write_text(_TYPED[format])
    else:
        original = support.write(tmp_path / "a.wav", np.zeros(4))
        write_marks([replace(each, recording=str(original)) for each in MARKS], path, format, job=QUIET)
    whole, outcomes = path.read_bytes(), set()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(whole, rng))
        try:
            marks = read_marks(path)
        except EarmarkError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert all(0 <= each.span.start <= each.span.end < 2**63 for each in marks)
        # Whatever is read can be written.
        write_marks(marks, tmp_path / "out", rng.choice([*SUFFIXES, "log", "chapters"]), job=QUIET)
    assert outcomes == {"read", "refused"}


def test_damaged_libraries(tmp_path):
    path, rng = tmp_path / "a.jingles", random.Random(0)
    jingle = Jingle("a", support.tune(0)[:20], 16_000)
    write_library([jingle], path)
    whole = path.read_bytes()
    for _ in range(4 * ROUNDS):
        path.write_bytes(damaged(whole, rng))
        with suppress(EarmarkError):
            (found,) = read_library(path)
            assert found.name == "a" and np.array_equal(found.samples, jingle.samples)


def test_libraries_with_damaged_parts_and_right_checksums(tmp_path):
    path, rng = tmp_path / "a.jingles", random.Random(0)
    write_library([Jingle("a", support.tune(0)[:20], 16_000)], path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(2 * ROUNDS):
        chosen = rng.choice(list(parts))
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, bytes(damaged(data, rng)) if name == chosen else data)
        with suppress(EarmarkError):
            assert all(
                each.samples.ndim == 1 and np.isfinite(each.samples).all() for each in read_library(path)
            )


@pytest.mark.parametrize(
    ("beginning", "repeated"),
    [
        ("", "1\t"),
        ("", "1:"),
        ("SPEAKER ", "1 "),
        ('[{"a":', "["),
        ("start,end\n1,", "1"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n<v", " "),
        ("<ANNOTATION_DOCUMENT>", "<TIER>"),
    ],
)
def test_a_very_long_line(tmp_path, beginning, repeated):
    (tmp_path / "labels").write_text(beginning + repeated * 120_000 + "x")
    try:
        assert len(read_marks(tmp_path / "labels")) == 1
    except EarmarkError as error:
        assert len(str(error)) < 500
