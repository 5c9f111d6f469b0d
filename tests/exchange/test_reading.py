"""Files as other tools write them and as people save them, good and bad."""

import codecs
import shutil
import socket
from dataclasses import replace

import pytest

from earmark.model import EarmarkError, Job, LimitError, Status
from earmark.storage.labels.reading import LARGEST_FILE
from earmark.workflows.exchange.convert import convert
from earmark.workflows.exchange.export import write_marks
from earmark.workflows.exchange.reading import read_marks
from tests import support
from tests.exchange.samples import MARKS, QUIET, SUFFIXES, places


@pytest.fixture
def read(tmp_path):
    """The name says nothing about the format."""

    def read(content):
        (tmp_path / "labels").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_marks(tmp_path / "labels")

    return read


@support.needs_label_files
def test_other_tools_files_have_the_expected_counts_under_any_name(tmp_path):
    rows = support.csv_rows(support.LABEL_FILES / "expected.csv")
    expected = {row["file"]: int(row["annotations"]) for row in rows}
    found = {
        name: len(read_marks(shutil.copyfile(support.LABEL_FILES / name, tmp_path / "x")))
        for name in expected
    }
    assert found == expected and expected


@support.needs_label_files
@pytest.mark.parametrize(
    ("name", "index", "expected"),
    [
        (
            "marker-csv/audition_example_markers.csv",
            1,
            (640.29, 640.29, "Second and last chapter in the list"),
        ),
        ("marker-csv/reaper_complex-markers.csv", 1, (86, 164.768, "Harry Potter")),
        ("raven/MSD-0003_20180427_2minstart00.Table.1.selections.txt", 1, (3.182, 4.542, "EATO")),
        ("vtt-srt/cue_tags.vtt", 2, (20.5, 21.5, "That's amore")),
        ("wav-markers/STE-000.wav", 1, (1.554, 1.554, "02")),
        ("wav-markers/izotoperx_cues_test.wav", 1, (0.104, 0.208, "Marker 2")),
        ("wav-markers/one-region-only_stripped.wav", 0, (105.645, 212.736, "Region One")),
    ],
)
def test_other_tools_files_have_the_right_values(name, index, expected):
    assert places([read_marks(support.LABEL_FILES / name)[index]]) == [expected]


@pytest.mark.parametrize("format", SUFFIXES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").rstrip().encode(),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: f"\n\n{text}\n\n".encode("utf-16"),
    ],
)
def test_encodings_and_line_ends_change_nothing(tmp_path, read, format, save):
    path = write_marks(MARKS, tmp_path / "clean", format, job=QUIET).paths[0]
    assert read(save(path.read_text(encoding="utf-8-sig"))) == read_marks(path)


@pytest.mark.parametrize(
    "content",
    [
        "recording,start,end,label\na.wav,1.5,3,été\na.wav,3723.25,3724,b\n".encode("cp1252"),
        "sep=;\nRecording;START;End ;Label\na.wav;1,5;3;été\n;;;\n\na.wav;3.723,25;3724;b\n",
        'My hits,,,\n,,,\n"start","end","label"\n"1,5","3","été"\n"3723,25","3724","b"\n',
        "label\tStart (s)\tDuration\nété\t0:00:01.500\t1.5\nb\t1:02:03,25\t0.75 s\n",
        'start, end, name\ns, s,\n1.5, 3, été\nstart, end, name\n"3,723.25", 3724, b\n',
        "recording,start,end,label\n# checked\na,1.5,3,été\na,3723.25,3724,b\nTotal,3724.75,3727,\n",
        "1,500000\t3,000000\tété\n\\\t100,0\t200,0\n3723,250000\t3724,000000\tb\n",
        "Monday's labels\n1.5 3 été\n1:02:03.25   1:02:04 b\n",
        "Season 2023-2024\n0:01.5 - 0:03 été\n1:02:03.25–1:02:04: b\n",
        "1.5 to 3 - été\n3723.25-3724\tb\n",
        "No\tFrom\tTo\tWho\n1\t1.5\t3\tété\n2\t3723.25\t3724\tb\n",
        "Minutes of the meeting\n1.5 3 été\n3723.25 3724 b\n",
        "start,duration,speaker,to,transcript\n1.5,1.5,été,b,Hi\n3723.25,0.75,b,été,Hi\n",
        "Beginn;Dauer;Name\n1,5;1,5;été\n3723,25;0,75;b\n",
        "start,finish,text,Speaker Name\n1.5,3,Hello,été\n3723.25,3724,Thanks,b\n",
        "start,end,tape,bird\n1.5,3,7,été\n3723.25,3724,8,b\n",
        '[{"onset": 1.5, "duration": 1.5, "speaker": "été"}, {"from": 3723.25, "to": 3724, "name": "b"}]',
        '"1.5","3","été"\n"3723.25","3724","b"\n',
        '[{"Start": "1.5", "End": 3, "Label": "été"}, {"start": "1:02:03.25", "end": 3724, "label": "b"}]',
        ";; made by hand\nSPKR-INFO a 1 <NA> <NA> <NA> unknown b <NA>\n"
        "SPEAKER\ta\t1\t1.5\t1.5\t<NA>\t<NA>\tété\t<NA>\nspeaker a 1 3723.25 0.75 <NA> <NA> b <NA> <NA>\n",
        "1\n00:00:01,5 --> 00:00:03,0\n<i>été</i>\n2\n01:02:03.250 --> 01:02:04.000 X1:0\nb",
        "WEBVTT\n\nREGION\nid:a\n\nNOTE a --> b\n\nx\n00:01.500 --> 00:03.000 line:0\n<v.loud été>Hello\n\n"
        "01:02:03.250 --> 01:02:04.000\nb\n",
        "Name\tStart\tDuration\tTime Format\nété\t72000\t72000\t48000 Hz\n"
        "b\t1:02:03.250\t0:00.750\tdecimal\n",
        "#,Name,Start,End,Length\nR1,été,0:01.500,0:03.000,0:01.500\nR2,b,1:02:03.250,1:02:04.000,0:00.750\n",
        "Selection\tView\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tPeak (dB)\tBird\n"
        "1\tWaveform 1\t1.5\t3\ta.wav\t1.5\t\tété\n1\tSpectrogram 1\t1.5\t3\ta.wav\t1.5\t70\tété\n"
        "2\tWaveform 1\t9723.25\t9724\tb.wav\t3723.25\t\tb\n",
        'File type = "ooTextFile"\n"TextGrid"\n0 4000 <exists> 1 ! one "tier"\n"IntervalTier" "t" 0 4000 3\n'
        '1.5 3 "été"\n3 3723.25 " "\n3.72325e3 3724 "b"\n',
    ],
)
def test_the_same_marks_however_they_are_saved(read, content):
    marks = read(content)
    assert places(marks) == [(1.5, 3, "été"), (3723.25, 3724, "b")]
    assert {each.status for each in marks} == {Status.ACCEPTED}


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ["Météo", "Journal de l’été", "Müller"]),
        ("cp1250", ["Wiadomości", "Prognoza pogody", "Sygnał stacji"]),
        ("cp1251", ["Новости", "Прогноз погоды", "Реклама"]),
        ("cp932", ["ニュース", "天気予報", "交通情報"]),
    ],
)
def test_what_windows_saves_is_read_and_the_guess_is_told(tmp_path, encoding, labels):
    text, notices = "".join(f"{n}.5\t{n + 1}\t{label}\r\n" for n, label in enumerate(labels)), []
    for each in ("utf-8", encoding):
        (tmp_path / "a.txt").write_bytes(text.encode(each))
        convert(tmp_path / "a.txt", tmp_path / "a.json", job=Job(on_notice=notices.append))
        assert [mark.label for mark in read_marks(tmp_path / "a.json")] == labels
    assert len(notices) == 1 and encoding[2:] in notices[0]


def test_utf8_is_known_by_a_single_late_letter(read):
    assert read("1\t2\tnews\n" * 30_000 + "3\t4\tà\n")[-1].label == "à"


def test_audacity_points_and_missing_text(read):
    assert places(read("1\t1\tpoint\n2\t3\n4\tone time\n-1\t0.5\t\n")) == [
        (0, 0.5, ""),
        (1, 1, "point"),
        (2, 3, ""),
        (4, 4, "one time"),
    ]


def test_a_chapter_may_begin_with_a_number(read):
    assert places(read("00:00:12.000 1984\n01:30 10 things\n2:00 - Close\n")) == [
        (12, 12, "1984"),
        (90, 90, "10 things"),
        (120, 120, "Close"),
    ]


def test_so_may_one_after_a_dash(read):
    assert places(read("0:00 - 1984\n1:30 - 2. Verse\n")) == [(0, 0, "1984"), (90, 90, "2. Verse")]


def test_in_a_transcript_the_words_are_the_comment(read):
    (said,) = read("file_path,start,end,speaker,text\na.wav,1,2,Ann,Hello\n")
    assert (said.recording, said.label, said.comment) == ("a.wav", "Ann", "Hello")


def test_a_merged_cell_names_the_recording_of_all_its_rows(read):
    assert [mark.recording for mark in read("file,start,end\na,1,2\n,3,4\nb,1,2\n")] == ["a", "a", "b"]


def test_other_columns_become_details(read):
    first, second = read("start;end;label;delta_bic;tape\n1,5;2;a;−3,25;007\n3;4;b;;12\n")
    assert (first.details, second.details) == ({"delta_bic": -3.25, "tape": "007"}, {"tape": "12"})


def eaf(tiers, slots=(0, 1000), header=""):
    times = ["" if time is None else f'TIME_VALUE="{time}"' for time in slots]
    listed = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{number}" {time}/>' for number, time in enumerate(times))
    body = f"<HEADER>{header}</HEADER><TIME_ORDER>{listed}</TIME_ORDER>\n{tiers}"
    return f"<ANNOTATION_DOCUMENT>\n{body}\n</ANNOTATION_DOCUMENT>"


def tier(name, *notes):
    def element(label, *links):
        kind = "ALIGNABLE_ANNOTATION" if len(links) == 2 else "REF_ANNOTATION"
        link = (
            'TIME_SLOT_REF1="t{}" TIME_SLOT_REF2="t{}"' if len(links) == 2 else 'ANNOTATION_REF="{}"'
        ).format(*links)
        value = f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>"
        return f'<ANNOTATION><{kind} ANNOTATION_ID="{label}" {link}>{value}</{kind}></ANNOTATION>'

    return f'<TIER TIER_ID="{name}">{"".join(element(*note) for note in notes)}</TIER>'


def test_elan_origin_unaligned_slots_and_chains_of_parents(read):
    tiers = (
        tier("gloss", ("g", "r"))
        + tier("word", ("x", 0, 2), ("y", 2, 3), ("z", 3, 4))
        + tier("ref", ("r", "y"))
    )
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/My%20Tapes/a.wav" TIME_ORIGIN="10000"/>'
    marks = read(eaf(tiers, slots=(0, 2900, None, None, 3000), header=media))
    assert places(marks) == [(10, 11, "x"), (11, 12, "g"), (11, 12, "r"), (11, 12, "y"), (12, 13, "z")]
    assert marks[0].recording == "C:/My Tapes/a.wav"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("start,end,label\n1,2,a\n\n3,soon,b\n", 4, "end “soon” is not a number"),
        ('start,end,label\n1,2,"a\nb"\n5,4,c\n', 4, "before the start"),
        ("start,end,label\n-1,2,a\n", 2, "negative"),
        ("start,end,label\n1,nan,a\n", 2, "not a number"),
        ("start,end,label\n1,1e300,a\n", 2, "no time in a recording"),
        ("start,end,label\n1,5,2,5,a\n", 2, "5 cells, but the header has 3"),
        ("start,end,label\n1,2,a\n3,4", 3, "2 cells"),
        ('start,end,label\n1,2,a\n3,4,"b\n5,6,c\n', 3, "quotation mark"),
        ('start,end,label\n0.5,"1,234",a\n', 2, "could be 1234 or about 1"),
        ("start;end;label\n0,5;1.234;a\n", 2, "could be 1234 or about 1"),
        ("start;end;label\n170.195.500;172.250.000;a\n", 2, "lost its decimal mark"),
        ("start,end,label\n00:00:01:12,00:00:02:00,a\n", 2, "frames"),
        ("start,end,status\n1,2,maybe\n", 2, "status “maybe”"),
        ("start,start,end\n1,2,3\n", 1, "two columns"),
        ("start,end (ms),label\n1,2000,a\n", 1, "give seconds"),
        ("start (ms),end (ms),label\n1000,2000,a\n", 1, "must be in seconds"),
        ("start (min),end (min)\n1,2\n", 1, "must be in seconds"),
        ("0.5\t12\tAnna\n14\t12\tBob\n", 2, "before the start"),
        ("2024 05 01 show\n1\t2\ta\n", 1, "before the start"),
        ("1\t0.5\t12\tAnna\n2\t14\t26\tBob\n", 1, "three numbers"),
        ("0,5,12,5,Anna\n", 1, "three numbers"),
        ("start\tend\ttext\n0\t860\tHello\n1400\t2620\tthere\n", 1, "milliseconds"),
        ("\nDear diary\n", 2, "no label format"),
        ("1.0\t2.0\ta\n3.0\tlater\tb\n", 2, "“later” is not a number"),
        ("first\t2.0\ta\n3.0\t4.0\tb\n", 1, "“first” is not a number"),
        ('{"marks": [\n{"start": 1},\n{"start": "x"}]}', 3, "in mark 2"),
        ('{"marks": [\n{"start": 1},\n', 3, "not valid JSON"),
        (
            "SPEAKER a 1 0 1 <NA> <NA> x <NA> <NA>\nSPEAKER a 1 5 -1 <NA> <NA> x <NA> <NA>\n",
            2,
            "before the start",
        ),
        ("SPEAKER my show 1 0 1 <NA> <NA> x <NA>\n", 1, "cannot hold spaces"),
        ("SPEAKER a 1 soon 1 <NA> <NA> x <NA> <NA>\n", 1, "onset “soon”"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\na\n\n00:03.000 -> 00:04.000\nb\n", 6, "not two times"),
        (
            "1\n00:00:01,000 --> 00:00:02,000\na\n\n2\nb\n\n3\n00:00:03,000 --> 00:00:04,000\nc\n",
            5,
            "not followed",
        ),
        ("#,Name,Start,End,Length\nM1,a,5.1.00,,\n", 2, "bars and beats"),
        ("#,Name,Start,End,Length\nM1,a,0,,\nM2,b,480000,,\n", 3, "samples"),
        ("Name\tStart\tDuration\tTime Format\na\t1:1.00\t0:0.00\tBars and Beats\n", 2, "cannot be converted"),
        ("Selection\tBegin Time (s)\tEnd Time (s)\tBegin File\n1\t1\t2\ta\n2\t3\t4\tb\n", 1, "File Offset"),
        ('"ooTextFile"\n"TextGrid"\n0 9 1\n"IntervalTier" "t" 0 9 2\n0 1 "a"\n', 5, "ends in the middle"),
        ('"ooTextFile"\n"TextGrid"\n0 9 1\n"IntervalTier" "t" 0 9 1\n0 1 "a"\n1 2 "b"\n', 6, "more here"),
        ('"ooTextFile"\n"TextGrid"\n0 9 1\n"IntervalTier" "t" 0 9 1\n5\n1\n"a"\n', 6, "before the start"),
        (
            '"ooTextFile"\n"TextGrid"\n0 9 1\n"IntervalTier" "t" 0 9 3\n0 1\n1 2 "b"\n2 3 "c"',
            6,
            "should stand here",
        ),
        ('File type = "ooTextFile"\nObject class = "Pitch 1"\n', 2, "not a TextGrid"),
        (eaf(tier("t", ("a", 0, 7))), 3, "time slot is missing"),
        (eaf(tier("t", ("a", "b"), ("b", "a"))), 3, "parent is missing"),
        (eaf("<TIER>"), 4, "not valid XML"),
    ],
)
def test_a_malformed_file_gets_its_line_and_cause(read, content, line, cause):
    with pytest.raises(EarmarkError, match=f"labels, line {line}: .*{cause}"):
        read(content)


def test_what_is_no_label_file_is_refused(tmp_path, read):
    for path, cause in ((tmp_path, "folder"), (tmp_path / "absent", "No such file")):
        with pytest.raises(EarmarkError, match=cause):
            read_marks(path)
    with pytest.raises(EarmarkError, match="neither a label file nor a WAV"):
        read_marks(support.write(tmp_path / "a.flac", support.tune(0)))
    with pytest.raises(EarmarkError, match="newer Earmark"):
        read('{"version": 2, "marks": []}')


def test_limits_are_stated(tmp_path, read):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.write(b"start,end\n" + b"1,2\n" * 3000)
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(LimitError, match="256 MB"):
        read_marks(tmp_path / "huge.csv")
    with pytest.raises(EarmarkError, match="more than 1,000,000 marks"):
        read("1\t2\n" * 4_100_000)
    with pytest.raises(EarmarkError, match="more than 50,000,000 cells"):
        read("start,end" + ",a" * 10_000 + "\n1,2" * 10_000)


def test_xml_reaches_no_server_and_no_file(tmp_path, read):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
        for declaration in (
            f'SYSTEM "{url}"',
            f'[<!ENTITY e9 SYSTEM "{url}">]',
            f'[<!ENTITY % p SYSTEM "{url}"> %p;]',
            f'[<!ENTITY e9 SYSTEM "{secret.as_uri()}">]',
            f'[<!ENTITY e0 "ha">{laughs}]',
        ):
            with pytest.raises(EarmarkError, match="DOCTYPE"):
                read(f"<!DOCTYPE a {declaration}>" + eaf(tier("t", ("&e9;", 0, 1))))
        links = f'<MEDIA_DESCRIPTOR MEDIA_URL="{url}"/>'
        links += f'<x:include xmlns:x="http://www.w3.org/2001/XInclude" href="{url}"/>'
        assert len(read(eaf(tier("t", ("a", 0, 1)), header=links))) == 1
        write_marks(
            read_marks(tmp_path / "labels"), tmp_path / "clips", "clips", job=replace(QUIET, on_skip=str)
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
