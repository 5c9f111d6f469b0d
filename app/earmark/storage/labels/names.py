"""Names of recordings and labels, shortened and kept distinct for the formats and files that need it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping

from earmark.model.sound import without_extension


def parts_of(name: str) -> list[str]:
    """A path's folders and file, from whichever system it comes."""
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def short_names(recordings: Iterable[str]) -> dict[str, str]:
    """Each recording's stem, with as many folders, or the extension, as it takes to tell them apart."""
    left = {recording: parts_of(recording) for recording in recordings}
    names: dict[str, str] = {}
    for depth in range(1, max(map(len, left.values()), default=0) + 1):
        for extension in (False, True):
            tried = {recording: "/".join(parts[-depth:]) for recording, parts in left.items()}
            if not extension:
                tried = {recording: without_extension(name) for recording, name in tried.items()}
            uses = Counter(map(folded, [*tried.values(), *names.values()]))
            for recording, name in tried.items():
                if uses[folded(name)] == 1:
                    names[recording] = name
                    del left[recording]
    return names | {recording: "/".join(parts) for recording, parts in left.items()}


def without_spaces(names: Mapping[str, str]) -> dict[str, str]:
    return rewritten(names, lambda name: re.sub(r"[\s\x00-\x1f]+", "_", name))


def rewritten(
    names: Mapping[str, str], rewrite: Callable[[str], str], *, fold: bool = False
) -> dict[str, str]:
    """Rewrites each name and keeps them distinct, with `fold` also where letter case does not count."""
    taken: set[str] = set()
    result = {}
    spelling = str.casefold if fold else str
    # A name that needs no change has the first claim to itself.
    for owner, name in sorted(names.items(), key=lambda item: rewrite(item[1]) != item[1]):
        result[owner] = unused(rewrite(name), taken, "{}_{}", spelling)
        taken.add(spelling(result[owner]))
    return result


def unused(
    name: str, taken: Container[str], pattern: str = "{} ({})", spelling: Callable[[str], str] = str
) -> str:
    """`name`, numbered if it is taken."""
    candidate, number = name, 1
    while spelling(candidate) in taken:
        number += 1
        candidate = pattern.format(name, number)
    return candidate


def file_name(text: str) -> str:
    """Text made safe as part of a file's name, on every system."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]', "_", text).strip(" .")
    return safe.encode()[:100].decode(errors="ignore")


def folded(name: str) -> str:
    """Without what formats and file systems vary."""
    return re.sub(r"[\s/]+", "_", unicodedata.normalize("NFC", name).casefold())
