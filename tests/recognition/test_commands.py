from typer.testing import CliRunner

import earmark
from earmark.cli.app import app
from tests.recognition.sounds import CLASSES, write_sequence
from tests.support import csv_rows


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_train_then_classify_gives_one_row_a_clip(examples, unseen, tmp_path):
    model, out = tmp_path / "sounds.earmodel", tmp_path / "labels.csv"
    trained = run("train", examples, "-o", model)
    assert (trained.exit_code, trained.stdout.splitlines()[1].split()) == (0, ["machine/clock", "5"])
    assert run("classify", unseen, "--model", model, "-o", out).exit_code == 0
    assert [row["label"] for row in csv_rows(out)] == sorted(2 * CLASSES)
    assert {"recording", "start", "end", "score", "second", "second_score"} <= set(csv_rows(out)[0])
    assert run("classify", unseen, "--model", model, "--hint", "vehicle").exit_code == 2
    model.write_bytes(model.read_bytes()[:-9])
    damaged = run("classify", unseen, "--model", model)
    assert damaged.exit_code == 1
    assert "sounds.earmodel is damaged" in damaged.stderr


def test_train_from_a_label_file_then_detect_into_a_project(tmp_path):
    truth = write_sequence(tmp_path / "known.wav", 2 * CLASSES[1:])
    (tmp_path / "known.txt").write_text("".join(f"{a}\t{b}\t{label}\n" for a, b, label in truth))
    write_sequence(tmp_path / "new.wav", CLASSES[:0:-1], seed=70)
    model, project = tmp_path / "model", tmp_path / "work.earmark"
    assert run("train", tmp_path / "known.wav", "--marks", tmp_path / "known.txt", "-o", model).exit_code == 0
    for _ in range(2):
        assert run("classify", tmp_path / "new.wav", "-m", model, "--detect", "-o", project).exit_code == 0
    assert tuple(mark.label for mark in earmark.read_marks(project)) == CLASSES[:0:-1]


def test_validate_prints_a_table_and_a_matrix_for_each_method(examples, tmp_path):
    result = run(
        "validate", examples, "--method", "texture", "--n-best", 2, "--folds", 2, "-o", tmp_path / "v.csv"
    )
    lines = [line.split() for line in result.stdout.splitlines()]
    assert (result.exit_code, lines[1], lines[2][:2]) == (0, ["texture", "100.0%"], ["lsi", "N=2"])
    assert ["2", "machine/engine", "100.0%", ".", "5", ".", "."] in lines
    assert [row["method"] for row in csv_rows(tmp_path / "v.csv")] == 20 * ["texture"] + 20 * ["lsi N=2"]
