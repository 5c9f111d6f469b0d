"""Writes marks in any format."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from earmark.model import Annotation, EarmarkError, Job, Source, Status, UsageError
from earmark.model.paths import PathLike, absolute
from earmark.model.time import given_span
from earmark.model.timecode import TimeFormat
from earmark.model.wording import counted
from earmark.storage.atomic import replacing
from earmark.storage.labels import airings, earmark_csv
from earmark.storage.labels.formats import Format, output_format, suffix_of
from earmark.storage.labels.losses import losses
from earmark.storage.labels.names import file_name, rewritten, short_names, unused
from earmark.storage.project import is_project
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.project import add_results
from earmark.workflows.targets import Inputs, check_folder, check_target, check_writable


@dataclass(frozen=True)
class Exported:
    """How many marks were written and where, how many rejected ones were not, and what was lost."""

    count: int
    paths: tuple[Path, ...]
    rejected: int = 0
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        where = str(self.paths[0]) if self.paths else "no file"
        if len(self.paths) > 1:
            where = f"{len(self.paths):,} files in {self.paths[0].parent}, such as {self.paths[0].name}"
        left_out = f", leaving out {self.rejected:,} rejected" if self.rejected else ""
        return f"Wrote {counted(self.count, 'mark')} to {where}{left_out}."


def check_output(path: PathLike, format: str | None = None, inputs: Inputs = ()) -> Format:
    """Raise what `write_marks` would about this path and format. It is quick: call it before a long job."""
    path = absolute(path)
    chosen = output_format(path, format)
    if chosen.name == "clips":
        if os.path.isfile(path):
            raise UsageError(f"Clips go into a folder, but {path} is a file.")
        check_folder(path, path if os.path.isdir(path) else path.parent)
    elif chosen.name == "project" and is_project(path):
        check_folder(path, path.resolve().parent)
        check_writable(path)
    else:
        check_target(path, inputs=inputs)
    return chosen


@in_bulk()
def write_marks(
    marks: Iterable[Annotation],
    path: PathLike,
    format: str | None = None,
    *,
    sources: Iterable[Source] = (),
    tier: str | None = None,
    labels: Iterable[str] | None = None,
    span: tuple[float, float] | None = None,
    details: Sequence[str] = (),
    time_format: TimeFormat = TimeFormat.HMS,
    clock_starts: Mapping[str, int] | None = None,
    inputs: Inputs = (),
    job: Job | None = None,
) -> Exported:
    """Write all but the rejected marks, in the format that is named or that the extension stands for.

    A format that holds one recording gets a file for each, such as `hits.monday.txt` for `hits.txt`.
    `sources` are the recordings that the marks cover, also those without any, and say which track and
    channel to copy. In them, a project drops the earlier proposals of a run's `tier`, even if the run found
    nothing: of a search only those of its `labels`, and of a run over a `span` in seconds only those there.
    `details` are CSV columns to write even if no mark has them. The airing log has its timecodes in
    `time_format`, and times of day for recordings that have a BWF clock or are in `clock_starts`.
    None of `inputs` is replaced. What the format cannot hold goes to `job.on_notice` and into the result.
    """
    job, path, marks, sources = job or Job(), absolute(path), Sheet.of(marks), list(sources)
    chosen = check_output(path, format, inputs)
    if chosen.name == "project":
        # A project keeps rejections, so that those hits do not come back.
        within = given_span(span)
        count = add_results(marks, path, sources=sources, tier=tier, labels=labels, within=within, job=job)
        return Exported(count, (path,))
    kept = marks.where(map(Status.REJECTED.__ne__, marks.status))
    covered = {name: Source(Path(name)) for name in dict.fromkeys(marks.recording)}
    # A project may list a recording that was never found, under a bare name.
    covered |= {
        str(each.path if str(each.path) in covered else absolute(each.path)): each for each in sources
    }
    if chosen.name == "clips":
        from earmark.workflows.exchange.excerpts import write_clips

        paths, notes = write_clips(list(kept), path, covered, job)
        count = len(paths)
    else:
        if chosen.write is earmark_csv.write:
            chosen = replace(chosen, write=partial(earmark_csv.write, details=details))
        elif chosen.write is airings.write:
            from earmark.workflows.recordings import file_clocks

            clocks = file_clocks(map(covered.__getitem__, set(kept.recording)), job) | dict(
                clock_starts or {}
            )
            chosen = replace(chosen, write=partial(airings.write, style=time_format, clock_starts=clocks))
        files = _files(kept, path, chosen, list(covered), inputs)
        notes = (
            losses(kept, chosen) + _set_aside(files, path, chosen) + _write_files(files, chosen, covered, job)
        )
        count, paths = len(kept), list(files)
    for note in notes:
        job.on_notice(note)
    return Exported(count, tuple(paths), len(marks) - len(kept), tuple(notes))


def file_per_recording(path: Path, format: Format, recordings: Sequence[str]) -> dict[str, Path]:
    """Where each recording's marks go. Empty if all of them go to `path`."""
    if "recordings" in format.holds or len(recordings) <= 1:
        return {}
    suffix = suffix_of(path, format) or path.suffix or format.suffixes[0]
    return {
        recording: path.with_name(f"{path.name.removesuffix(suffix)}.{name or 'unnamed'}{suffix}")
        for recording, name in sorted(rewritten(short_names(recordings), file_name, fold=True).items())
    }


def _files(
    marks: Sheet, path: Path, format: Format, recordings: list[str], inputs: Inputs
) -> dict[Path, Sheet]:
    targets = file_per_recording(path, format, recordings)
    groups = marks.rows_by("recording") if targets else {}
    return {
        check_target(target, inputs=inputs): marks.take(groups.get(recording, []))
        for recording, target in targets.items()
        # Where an earlier export left a file, it must not go on showing marks that are gone.
        if recording in groups or (format.write and os.path.exists(target))
    } or {path: marks}


def _set_aside(files: dict[Path, Sheet], named: Path, format: Format) -> list[str]:
    """Keeps a copy of each file that is about to be emptied, as it may be the user's own. Returns notes."""
    notes = []
    for path in (path for path, marks in files.items() if not marks and path != named):
        if path.stat().st_size and (held := path.read_bytes()) != _encoded(files[path], format):
            copy = path.with_name(
                unused(f"{path.name}.old", {each.name for each in path.parent.iterdir()}, "{}{}")
            )
            with replacing(copy) as draft:
                draft.write_bytes(held)
            notes.append(f"{path.name} now has no marks. What it held is in {copy.name}.")
    return notes


def _encoded(marks: Sheet, format: Format) -> bytes:
    assert format.write
    return format.write(marks).encode(format.encoding, "backslashreplace")


def _write_files(files: dict[Path, Sheet], format: Format, sources: dict[str, Source], job: Job) -> list[str]:
    notes: list[str] = []
    # No file is replaced until all are written.
    with ExitStack() as drafts:
        for done, (path, marks) in enumerate(files.items()):
            job.progress(done / len(files), f"Writing {path.name}")
            draft = drafts.enter_context(replacing(path))
            if format.write is None:
                from earmark.workflows.exchange.excerpts import write_marked_copy

                if not marks:
                    raise EarmarkError("There are no marks to write into a copy.")
                part = job.part(done / len(files), (done + 1) / len(files))
                notes += write_marked_copy(list(marks), draft, sources[marks.recording[0]], part)
                continue
            draft.write_bytes(_encoded(marks, format))
            notes += format.changes(marks)
        job.check()
    return list(dict.fromkeys(notes))
