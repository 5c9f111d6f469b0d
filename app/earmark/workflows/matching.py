"""Fits marks from a label file to a collection: whose recording is which, and what is there already."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from earmark.model import Annotation
from earmark.storage.labels.names import is_media, match_names, parts_of
from earmark.storage.labels.text import MILLISECOND
from earmark.storage.project.rows import in_bulk


def locate(names: Iterable[str], label_file: Path, known: Iterable[str] = ()) -> dict[str, str]:
    """The recording that each of a label file's names means, as far as that is certain.

    A path that leads to a file means that file. Other names are matched to the `known` recordings, and
    then to those beside the label file. The empty name stands for the label file's own.
    """
    names, known = set(names), set(known)
    found = {}
    for name in names:
        path = os.path.normpath(label_file.parent / name)
        # A bare file name says less about the place than a recording that is known by that name.
        if path in known or (len(parts_of(name)) > 1 and os.path.isfile(path)):
            found[name] = path
    for candidates in (lambda: known, lambda: _media_beside(label_file)):
        if left := names - found.keys():
            recordings = candidates()
            matched = match_names(names - {""}, recordings)
            found |= {name: matched[name] for name in left if name in matched}
            if "" in left and (own := _named_after(label_file, recordings)):
                found[""] = own
    return found


def _media_beside(label_file: Path) -> set[str]:
    return {str(path) for path in label_file.parent.glob("*") if is_media(path.name)}


def _named_after(label_file: Path, recordings: set[str]) -> str | None:
    """`monday.txt`, `hits.monday.txt` and `monday.Table.1.selections.txt` all belong to `monday.wav`."""
    words = label_file.stem.split(".")
    names = [".".join(words[first:]) for first in range(len(words))]
    names += [".".join(words[first:stop]) for first in (0, 1) for stop in range(first + 1, len(words))]
    matched = match_names(names, recordings)
    return matched[max(sorted(matched), key=len)] if matched else None


def reassigned(
    marks: Iterable[Annotation], recordings: Mapping[str, str], tier: str = ""
) -> list[Annotation]:
    """The marks with other names for their recordings and, if one is given, on `tier`."""
    changed = {old: new for old, new in recordings.items() if new != old}
    with in_bulk():
        # Several times as quick as dataclasses.replace.
        return [
            Annotation(
                changed.get(m.recording, m.recording), m.span, m.label, tier or m.tier,
                m.score, m.status, m.origin, m.comment, m.details,
            )
            if tier or m.recording in changed
            else m
            for m in marks
        ]  # fmt: skip


def new_marks(marks: Iterable[Annotation], existing: Iterable[Annotation]) -> list[Annotation]:
    """The marks that are not there yet. Files round times, and some know no tiers, so allow for both."""
    places: dict[tuple[str, str], list[tuple[int, int, str]]] = defaultdict(list)
    for mark in existing:
        places[mark.recording, mark.label].append((mark.span.start, mark.span.end, mark.tier))
    for group in places.values():
        group.sort()

    def is_there(mark: Annotation) -> bool:
        group, span = places.get((mark.recording, mark.label), []), mark.span
        near = range(
            bisect_left(group, (span.start - MILLISECOND,)), bisect_left(group, (span.start + MILLISECOND,))
        )
        return any(
            abs(group[i][1] - span.end) < 2 * MILLISECOND and mark.tier in ("", group[i][2]) for i in near
        )

    return [mark for mark in marks if not is_there(mark)] if places else list(marks)
