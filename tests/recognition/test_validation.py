import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.analysis.recognition.validation import assign_folds
from earmark.model import EarmarkError
from earmark.model.recognition import Method
from earmark.workflows.recognition.validate import validate
from tests.recognition.sounds import CLASSES, sound, write_classes
from tests.support import write


@given(st.lists(st.sampled_from("abc"), max_size=60), st.integers(2, 8))
def test_folds_are_even_runs_within_each_class(labels, folds):
    assigned = assign_folds(labels, folds)
    for label in set(labels):
        own = [fold for fold, other in zip(assigned, labels, strict=True) if other == label]
        assert own == sorted(own)
        assert np.ptp(np.bincount(own, minlength=folds)) <= 1


def test_a_misfiled_clip_shows_in_its_cell_unless_a_hint_hides_it(tmp_path):
    folder = write_classes(tmp_path, range(4))
    misfiled = write(folder / "machine/clock/9.wav", sound("nature/rain", 9))
    (result,) = validate(folder, folds=4)
    assert result.classes == list(CLASSES)
    assert result.confusion.tolist() == [[4, 0, 0, 1], [0, 4, 0, 0], [0, 0, 4, 0], [0, 0, 0, 4]]
    assert (result.accuracy, result.class_accuracy["machine/clock"]) == (16 / 17, 0.8)
    assert [mark.recording for mark in result.cell("machine/clock", "nature/rain")] == [str(misfiled)]
    (hinted,) = validate(folder, folds=2, hints=True)
    assert not hinted.confusion[:2, 2:].any()


def test_no_clip_is_heard_by_a_model_that_learnt_it(tmp_path):
    for seed in range(24):
        write(tmp_path / "ab"[seed % 2] / f"{seed:02}.wav", sound("nature/rain", seed, 0.5))
    assert validate(tmp_path, folds=3)[0].accuracy < 0.8


def test_a_class_too_small_to_split_is_named(tmp_path):
    write_classes(write_classes(tmp_path, range(3), CLASSES[:1]), range(2), CLASSES[1:2])
    with pytest.raises(EarmarkError, match="“machine/engine” has 2"):
        validate(tmp_path)


def test_settings_combine_only_with_their_own_methods():
    methods = Method.combinations(["texture", "lsi"], ["mfcc", "ica-asp"], [7], [1, 3])
    assert list(map(str, methods)) == ["texture", "lsi N=1", "lsi N=3", "hmm mfcc 7", "hmm ica-asp 7"]
