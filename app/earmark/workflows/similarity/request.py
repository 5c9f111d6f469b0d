"""Which sounds to compare, as the window and the public function both ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.model import Annotation, EarmarkError, Job, Source, Span
from earmark.model.axis import Kind
from earmark.workflows.similarity import members
from earmark.workflows.similarity.comparison import Comparison, compare

_READING_SHARE = 0.3


@dataclass(frozen=True)
class Request:
    """Rows come from `sources`, within `span`; columns from `against`, or else they are the rows.

    `marks` are the members if `kind` is "marks", and otherwise lend their labels to them.
    """

    kind: Kind
    sources: Sequence[Source]
    against: Sequence[Source] = ()
    span: Span | None = None
    step: int | None = None
    marks: Sequence[Annotation] = ()

    def run(self, job: Job) -> Comparison:
        sides = [(self.sources, self.span), (self.against, None)][: 1 + bool(self.against)]
        share = _READING_SHARE / len(sides)
        jobs = [job.part(number * share, (number + 1) * share) for number in range(len(sides))]
        if self.kind == "steps":
            parts = [members.extents(*side, part) for side, part in zip(sides, jobs, strict=True)]
            step = self.step or members.default_step(*parts)
            found = [members.steps(side, step) for side in parts]
        else:
            found = [self._whole_members(*side, part) for side, part in zip(sides, jobs, strict=True)]
        if len(found) == 1 and len(found[0].marks) < 2:
            advice = " Take a shorter step or a longer span." if self.kind == "steps" else ""
            raise EarmarkError(f"A matrix needs two {self.kind} or more, and there is only one.{advice}")
        comparison = compare(found[0], found[1] if self.against else None, job.part(_READING_SHARE, 1))
        return comparison.with_labels(self.marks) if self.marks and self.kind != "marks" else comparison

    def _whole_members(self, sources: Sequence[Source], span: Span | None, job: Job) -> members.Members:
        if self.kind == "clips":
            return members.clips(sources, job, span)
        marks = [m for m in self.marks if not span or (m.span.start < span.end and m.span.end > span.start)]
        return members.marked(marks, sources, job)
