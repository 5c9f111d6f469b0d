import earmark
from tests.recognition.sounds import CLASSES, write_sequence
from tests.support import csv_rows, invoke


def test_train_then_classify_gives_one_row_a_clip(examples, unseen, tmp_path):
    model, out = tmp_path / "sounds.earmodel", tmp_path / "labels.csv"
    trained = invoke("train", examples, "-o", model)
    assert (trained.exit_code, trained.stdout.splitlines()[1].split()) == (0, ["machine/clock", "5"])
    assert invoke("classify", unseen, "--model", model, "-o", out).exit_code == 0
    assert [row["label"] for row in csv_rows(out)] == sorted(2 * CLASSES)
    assert {"recording", "start", "end", "score", "second", "second_score"} <= set(csv_rows(out)[0])
    assert invoke("classify", unseen, "--model", model, "--hint", "vehicle").exit_code == 2
    model.write_bytes(model.read_bytes()[:-9])
    damaged = invoke("classify", unseen, "--model", model)
    assert damaged.exit_code == 1
    assert "sounds.earmodel is damaged" in damaged.stderr


def test_train_from_a_label_file_then_detect_into_a_project(tmp_path):
    truth = write_sequence(tmp_path / "known.wav", 2 * CLASSES[1:])
    (tmp_path / "known.txt").write_text("".join(f"{a}\t{b}\t{label}\n" for a, b, label in truth))
    write_sequence(tmp_path / "new.wav", CLASSES[:0:-1], seed=70)
    model, project = tmp_path / "model", tmp_path / "work.earmark"
    assert (
        invoke("train", tmp_path / "known.wav", "--marks", tmp_path / "known.txt", "-o", model).exit_code == 0
    )
    for _ in range(2):
        assert invoke("classify", tmp_path / "new.wav", "-m", model, "--detect", "-o", project).exit_code == 0
    assert tuple(mark.label for mark in earmark.read_marks(project)) == CLASSES[:0:-1]


def test_a_file_that_is_left_out_keeps_its_proposals_in_a_project(model, tmp_path):
    folder, project = tmp_path / "days", tmp_path / "work.earmark"
    earmark.save_model(model, saved := tmp_path / "model")
    for name in "ab":
        write_sequence(folder / f"{name}.wav", CLASSES[:1])
    assert invoke("classify", folder, "-m", saved, "--detect", "-o", project).exit_code == 0
    (folder / "a.wav").write_text("no sound")
    write_sequence(folder / "b.wav", CLASSES[2:3])
    assert invoke("classify", folder, "-m", saved, "--detect", "-o", project).exit_code == 1
    assert [(mark.recording, mark.label) for mark in earmark.read_marks(project)] == [
        (str(folder / "a.wav"), CLASSES[0]),
        (str(folder / "b.wav"), CLASSES[2]),
    ]


def test_a_run_replaces_the_proposals_of_what_it_heard_and_no_others(model, tmp_path):
    write_sequence(path := tmp_path / "day.wav", CLASSES)
    earmark.save_model(model, saved := tmp_path / "model")

    def detected(*options):
        project = tmp_path / "work.earmark"
        assert invoke("classify", path, "-m", saved, "--detect", *options, "-o", project).exit_code == 0
        return [mark.label for mark in earmark.read_marks(project)]

    assert detected() == detected("--span", "0", "6") == list(CLASSES)
    assert detected("--span", "0", "6", "--threshold", "1") == list(CLASSES[1:])
    assert detected("--threshold", "1") == []


def test_a_span_may_be_given_in_hours_minutes_and_seconds(model, tmp_path):
    write_sequence(path := tmp_path / "day.wav", CLASSES)
    earmark.save_model(model, saved := tmp_path / "model")
    done = invoke("classify", path, "-m", saved, "--span", "0:00:07.5", "0:00:10", "-o", tmp_path / "a.csv")
    assert done.exit_code == 0, done.stderr
    (mark,) = earmark.read_marks(tmp_path / "a.csv")
    assert (mark.start, mark.end, mark.label) == (7.5, 10, CLASSES[1])


def test_validate_prints_a_table_and_a_matrix_for_each_method(examples, tmp_path):
    result = invoke(
        "validate", examples, "--method", "texture", "--n-best", 2, "--folds", 2, "-o", tmp_path / "v.csv"
    )
    lines = [line.split() for line in result.stdout.splitlines()]
    assert (result.exit_code, lines[1], lines[2][:2]) == (0, ["texture", "100.0%"], ["lsi", "N=2"])
    assert ["2", "machine/engine", "100.0%", ".", "5", ".", "."] in lines
    assert [row["method"] for row in csv_rows(tmp_path / "v.csv")] == 20 * ["texture"] + 20 * ["lsi N=2"]
