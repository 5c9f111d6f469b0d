"""Matches the names that label files give to recordings with real paths."""

from collections import defaultdict
from collections.abc import Iterable

from earmark.model.sound import without_extension
from earmark.storage.labels.names import folded, parts_of


def match_names(names: Iterable[str], recordings: Iterable[str]) -> dict[str, str]:
    """The recording that each name means, for those names that mean exactly one.

    A name may be a path from another machine, a file's name or its stem, in any letter case, with
    underscores for spaces. The longest ending that fits decides.
    """
    recordings = set(recordings)
    endings: dict[str, set[str]] = defaultdict(set)
    for recording in recordings:
        for ending in _endings(recording) + _endings(without_extension(recording)):
            endings[ending].add(recording)
    fits: dict[str, tuple[str, int, bool]] = {}
    for name in set(names):
        if name in recordings:
            fits[name] = name, len(parts_of(name)) + 1, True
            continue
        # A recording may have been converted since it was labelled, so its extension need not fit.
        tried = [
            (depth, ending)
            for each in (without_extension(name), name)
            for depth, ending in enumerate(_endings(each), 1)
        ]
        for depth, ending in reversed(sorted(tried, key=lambda pair: pair[0])):  # noqa: C413 (last of equals first)
            if found := endings.get(ending):
                if len(found) == 1:
                    fits[name] = next(iter(found)), depth, depth == len(parts_of(name))
                break
    # 2020/news.wav and 2021/news.wav both end like one news.wav, which cannot be both.
    depths: dict[str, list[int]] = defaultdict(list)
    for recording, depth, _ in fits.values():
        depths[recording].append(depth)
    return {
        name: recording
        for name, (recording, depth, whole) in fits.items()
        if whole or sum(other >= depth for other in depths[recording]) == 1
    }


def _endings(path: str) -> list[str]:
    """From the file's name alone to the whole path."""
    parts = parts_of(path)
    return [folded("_".join(parts[-depth:])) for depth in range(1, min(len(parts), 32) + 1)]
