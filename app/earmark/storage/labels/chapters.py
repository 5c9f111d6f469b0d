"""Chapters, for players and for FFmpeg. Written only."""

import re

from earmark.model.wording import one_line
from earmark.storage.labels.times import clock, milliseconds
from earmark.storage.sheet import Sheet


def write_ffmetadata(marks: Sheet) -> str:
    lines, marks = [";FFMETADATA1\n"], marks.in_time_order()
    for start, end, label in zip(*milliseconds(marks), marks.label, strict=True):
        title = re.sub(r"[=;#\\]", lambda found: f"\\{found[0]}", one_line(label))
        # FFmpeg takes even an escaped backslash before the line's end to continue the line.
        title += " " if title.endswith("\\") else ""
        lines.append(f"\n[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={title}\n")
    return "".join(lines)


def write_list(marks: Sheet) -> str:
    """A start and a title on each line, as podcast hosts and mp4chaps take them."""
    marks = marks.in_time_order()
    chapters = zip(milliseconds(marks)[0], marks.label, strict=True)
    return "".join(f"{clock(start)} {one_line(label)}\n" for start, label in chapters)
