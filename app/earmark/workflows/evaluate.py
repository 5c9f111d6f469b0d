"""Scores turns or hits against a reference."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.analysis.metrics.detection import HitScores, score_hits
from earmark.analysis.metrics.diarization import Comparison, TurnScores, compare_turns
from earmark.model import Annotation, EarmarkError, Job, Span, UsageError, ticks
from earmark.model.annotation import by_recording
from earmark.model.errors import check_choice
from earmark.model.tiers import JINGLES_TIER, SPEAKERS_TIER
from earmark.model.time import given_span
from earmark.model.wording import counted, quoted
from earmark.storage.labels.matching import match_names
from earmark.workflows.exchange.choosing import Marks, on_tier
from earmark.workflows.exchange.matching import reassigned

COLLAR = 0.25
TOLERANCES = {"turns": 1.0, "hits": 0.5}
_USUAL_TIERS = {"turns": SPEAKERS_TIER, "hits": JINGLES_TIER}


def evaluate(
    reference: Marks,
    result: Marks,
    *,
    kind: str | None = None,
    collar: float = COLLAR,
    tolerance: float | None = None,
    span: tuple[float, float] | None = None,
    reference_tier: str | None = None,
    result_tier: str | None = None,
    job: Job | None = None,
) -> TurnScores | HitScores:
    """Score `result` against `reference`. Each is a label file, a project or marks, less those rejected.

    `kind` is "turns" or "hits", and by default whichever the marks look like. `collar` seconds on each side
    of a reference turn's edges go unscored. A change of speaker, or a hit's start, is correct within
    `tolerance` seconds. `span` limits the scoring to these seconds of each recording.
    """
    job = job or Job()
    if kind is not None:
        check_choice("kind", kind, TOLERANCES)
    if not all(0 <= value < 1e6 for value in (collar, tolerance or 0)):
        raise UsageError("The collar and the tolerance are seconds, from 0 up.")
    within = given_span(span)
    truth, found = on_tier(reference, reference_tier), on_tier(result, result_tier)
    if not truth:
        raise EarmarkError("The reference has no marks, so there is nothing to score against.")
    kind = kind or _kind_of(truth, found)
    truth, found = _usual_tier(truth, kind, "reference"), _usual_tier(found, kind, "result")
    found = _named_like(truth, found, kind)
    if kind == "hits":
        truth, found = (
            [m for m in marks if not within or m.span.overlap(within)] for marks in (truth, found)
        )
        return score_hits(truth, found, tolerance=ticks(TOLERANCES[kind] if tolerance is None else tolerance))
    wanted, given = by_recording(truth), by_recording(found)
    if extra := given.keys() - wanted.keys():
        job.on_notice(f"Not scored: {counted(len(extra), 'recording')} that the reference does not have.")
    if absent := wanted.keys() - given.keys():
        job.on_notice(f"The result has no turns for {counted(len(absent), 'recording')}, scored as missed.")
    total = TurnScores()
    for done, (recording, turns) in enumerate(wanted.items()):
        job.progress(done / len(wanted), "Scoring")
        total += compare(
            turns, given.get(recording, []), collar=collar, tolerance=tolerance, within=within
        ).scores
    if not total.speech:
        raise EarmarkError(
            "None of the reference's speech is left to score, outside the collar and in the span."
        )
    return total


def compare(
    reference: Sequence[Annotation],
    result: Sequence[Annotation],
    *,
    collar: float = COLLAR,
    tolerance: float | None = None,
    within: Span | None = None,
) -> Comparison:
    """The scores of one recording's turns, and where the errors lie."""
    tolerance = TOLERANCES["turns"] if tolerance is None else tolerance
    return compare_turns(reference, result, collar=ticks(collar), tolerance=ticks(tolerance), within=within)


def _kind_of(truth: Sequence[Annotation], found: Sequence[Annotation]) -> str:
    """What either side's tiers say, if they agree. Else turns fill most of the time, and hits do not."""
    says = [
        {k for k, usual in _USUAL_TIERS.items() if any(m.tier.startswith(usual) for m in marks)}
        for marks in (truth, found)
    ]
    for kinds in says:
        if len(kinds) == 1:
            return kinds.pop()
    if says[0] and says[1]:
        raise UsageError("Both sides have turns and hits. Choose which kind to score.")
    extent = sum(max(mark.span.end for mark in marks) for marks in by_recording(truth).values())
    return "turns" if 2 * sum(mark.span.length for mark in truth) > extent else "hits"


def _usual_tier(marks: list[Annotation], kind: str, side: str) -> list[Annotation]:
    """Of several tiers: the one for this kind, with those that a file's format split off it."""
    usual = _USUAL_TIERS[kind]
    tiers = {mark.tier for mark in marks if mark.tier.startswith(usual)}
    named = {tier for tier in tiers if not tier.removeprefix(usual).strip(" ()").isdigit()}
    if len(named) > 1 and side == "reference":
        raise UsageError(f"Choose the reference's tier: {', '.join(map(quoted, sorted(named)))}.")
    chosen = tiers - named | {usual} if usual in tiers else tiers
    return [mark for mark in marks if mark.tier in chosen] if chosen else marks


def _named_like(truth: Sequence[Annotation], found: list[Annotation], kind: str) -> list[Annotation]:
    """The result, with its recordings and labels spelt as in the reference."""
    wanted, given = {mark.recording for mark in truth}, {mark.recording for mark in found}
    names = match_names(given, wanted) | {own: name for name, own in match_names(wanted, given).items()}
    if len(wanted) == len(given) == 1 and (kind == "turns" or "" in wanted | given):
        names = {min(given): min(wanted)}
    if given and not names and (kind == "turns" or "" in wanted | given):
        raise EarmarkError(
            f"The two sides share no recording: the reference has {quoted(min(wanted))} "
            f"and the result {quoted(min(given))}."
        )
    labels = {mark.label for mark in truth}
    # RTTM writes underscores for spaces.
    spellings = {label.replace(" ", "_"): label for label in labels}
    return [
        mark
        if mark.label in labels
        else replace(mark, label=spellings.get(mark.label.replace(" ", "_"), mark.label))
        for mark in reassigned(found, names)
    ]
