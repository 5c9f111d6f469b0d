"""Says what a format leaves out of the marks that it is given."""

from itertools import chain, compress
from operator import eq

from earmark.model import Status
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import counted
from earmark.storage.labels.formats import Format
from earmark.storage.labels.subtitles import is_voice
from earmark.storage.sheet import Sheet


def losses(marks: Sheet, format: Format) -> list[str]:
    """Sentences for the user. Only what these marks really have is named."""
    # RTTM is all speakers, and WebVTT keeps a speaker's comment as what they say.
    voiced = format.name == "vtt"
    kept_tiers = {"", SPEAKERS_TIER} if voiced or format.name == "rttm" else {""}
    points = sum(map(eq, marks.start, marks.end))
    commented = compress(zip(marks.tier, marks.label, strict=True), marks.comment)
    has = {
        "ends": points < len(marks),
        "tiers": not kept_tiers.issuperset(marks.tier),
        "scores": marks.score.count(None) < len(marks),
        "statuses": bool(set(marks.status) - {Status.ACCEPTED}),
        "origins": any(marks.origin),
        "comments": any(not (voiced and is_voice(*mark)) for mark in commented),
    }
    lost = [part for part, present in has.items() if present and part not in format.holds]
    if "details" not in format.holds:
        lost += sorted(set(chain.from_iterable(marks.details)) - format.holds)
    if "lines" not in format.holds and any(map("".join(marks.label).__contains__, "\n\t")):
        lost.append("tabs and line breaks in labels")
    notes = [f"{format.title} cannot hold: {', '.join(lost)}."] if lost else []
    if "points" not in format.holds and points:
        notes.append(f"{format.title} cannot hold points, so {counted(points, 'mark')} became 1 ms long.")
    return notes
