"""Runs the docs' commands and Python examples, on files cut from the demo, and follows their links."""

import glob
import re
import shlex
import shutil

import pytest

import earmark
from earmark.audio.clips import load_clip
from earmark.cli.app import COMMANDS, run
from earmark.model.paths import resource
from tests.support import RATE, ROOT, encode, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Indented, or in a block marked sh. Blocks marked text need more than a folder of files.
EXAMPLE = re.compile(
    rf"^```text\n.*?^```|^```python\n(?P<python>.*?)^```"
    rf"|^(?: {{4}})?earmark (?P<command>(?:{'|'.join(COMMANDS)})\b[^\n]*)",
    re.MULTILINE | re.DOTALL,
)


def examples(page):
    return [match for match in EXAMPLE.finditer(page.read_text(encoding="utf-8")) if match.lastgroup]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    demo = load_clip(resource("demo.ogg"))
    airings, turns = (earmark.read_marks(resource(name)) for name in ("demo.csv", "demo.rttm"))

    def cut(mark):
        return demo[slice(*mark.span.samples(RATE))]

    for name in "monday", "show", "panel", "interview", "archive/monday", "tapes/monday":
        write(folder / f"{name}.wav", demo)
    for name in "tuesday", "archive/tuesday":
        write(folder / f"{name}.wav", demo[90 * RATE :])
    encode(folder / "monday.mp3", demo[: 20 * RATE], RATE, "libmp3lame")
    for name, airing in ("jingle", 0), ("jingles/news", 0), ("jingles/weather", 1):
        write(folder / f"{name}.wav", cut(airings[airing]))
    earmark.write_library([earmark.Jingle("news", cut(airings[0]), RATE)], folder / "station.jingles")
    for number, turn in enumerate(turns):
        write(folder / "clips" / f"{number:02}.wav", cut(turn)[: 2 * RATE])
        write(folder / "examples" / turn.label / f"{number:02}.wav", cut(turn)[: 2 * RATE])
    write(folder / "Presenter.wav", cut(turns[1]))

    rttm = resource("demo.rttm").read_text()
    (folder / "references").mkdir()
    for name, recording in ("truth", "show"), ("panel", "panel"), ("references/monday", "monday"):
        (folder / f"{name}.rttm").write_text(rttm.replace("demo", recording))
    for name in "voices.txt", "labels.txt":
        earmark.write_marks([turns[1], turns[2], turns[5]], folder / name)
    sounds = [earmark.Annotation("", turn.span, turn.label, "Sounds") for turn in turns]
    for name in "monday.TextGrid", "interview.TextGrid":
        earmark.write_marks(sounds, folder / name)
    hits = [earmark.Annotation(str(folder / "monday.wav"), mark.span, "news", "Jingles") for mark in airings]
    for name in "hits.csv", "archive.earmark":
        earmark.write_marks(hits, folder / name)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    for example in examples(page):
        if example["python"]:
            exec(example["python"], {})
            continue
        words = shlex.split(example["command"], comments=True)
        with pytest.raises(SystemExit) as ended:
            run([match for word in words for match in glob.glob(word) or [word]])  # noqa: PTH207
        assert ended.value.code == 0, example["command"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_api_page_names_all_that_is_public():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in earmark.__all__ if not (getattr(earmark, name) and name in text)] == []
