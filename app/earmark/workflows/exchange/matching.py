"""Fits marks from a label file to a collection: which recording each of its names means."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from earmark.model import Annotation
from earmark.model.sound import is_media
from earmark.storage.labels.matching import match_names
from earmark.storage.labels.names import parts_of
from earmark.storage.sheet import Sheet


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
            if "" in left and (own := named_after(label_file, recordings)):
                found[""] = own
    return found


def locate_or_only(names: Collection[str], label_file: Path, known: Sequence[str]) -> dict[str, str]:
    """As `locate`. Failing that, marks that name no recording are on the only one that is known."""
    only = {"": known[0]} if len(known) == 1 and "" in names else {}
    return only | locate(names, label_file, known)


def _media_beside(label_file: Path) -> set[str]:
    return {str(path) for path in label_file.parent.glob("*") if is_media(path.name)}


def named_after(label_file: Path, recordings: set[str]) -> str | None:
    """`monday.txt`, `hits.monday.txt` and `monday.Table.1.selections.txt` all belong to `monday.wav`."""
    words = label_file.stem.split(".")
    names = [".".join(words[first:]) for first in range(len(words))]
    names += [".".join(words[first:stop]) for first in (0, 1) for stop in range(first + 1, len(words))]
    matched = match_names(names, recordings)
    return matched[max(sorted(matched), key=len)] if matched else None


def reassigned(marks: Iterable[Annotation], recordings: Mapping[str, str]) -> list[Annotation]:
    """The marks with other names for their recordings."""
    return list(Sheet.of(marks).reassigned(recordings))
