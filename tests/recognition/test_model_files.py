import json
import pickle
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark.analysis.features.published import published_frames
from earmark.analysis.recognition.clip import Clip
from earmark.model import EarmarkError, LimitError
from earmark.storage import models
from earmark.workflows.recognition.models import from_bytes, load_model
from tests.recognition.sounds import sound

# Trained on two examples each of "machine/engine" and "nature/bird".
VERSION_1 = sorted(Path(__file__).with_name("version-1").glob("*.earmodel"))
SAVED = [path.read_bytes() for path in VERSION_1]
SAMPLES = sound("nature/bird", 7, 0.4)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["O", "lsi"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def parts(data):
    header, _, numbers = data[len(models.SIGNATURE) : -4].partition(b"\n")
    return json.loads(header), numbers


def joined(header, numbers):
    return sealed(models.SIGNATURE + json.dumps(header).encode() + b"\n" + numbers)


def works_or_says_why(data):
    with suppress(EarmarkError):
        model = from_bytes(data, "fuzzed")
        plain = Clip.from_samples(SAMPLES)
        clip = Clip(plain.mfcc, plain.mel, published_frames(SAMPLES, model.method.features))
        verdict = model.verdict(model.classifier.describe([clip]), [0], hint=None, closed=False)
        assert 0 <= verdict.score <= 1


def test_version_1_models_open_and_still_recognise(unseen):
    assert [path.stem for path in VERSION_1] == ["hmm-taxonomy", "lsi", "texture"]
    for path in VERSION_1:
        marks = earmark.classify([unseen / "machine/engine", unseen / "nature/bird"], path, closed=True)
        assert [mark.label for mark in marks] == 2 * ["machine/engine"] + 2 * ["nature/bird"], path.name


@given(st.sampled_from(SAVED), st.data())
def test_any_cut_or_changed_bit_is_noticed(saved, data):
    place = data.draw(st.integers(0, len(saved) - 1))
    flipped = saved[:place] + bytes([saved[place] ^ 1 << data.draw(st.integers(0, 7))]) + saved[place + 1 :]
    for damaged in (saved[:place], flipped):
        with pytest.raises(EarmarkError, match=r"mine\.earmodel"):
            from_bytes(damaged, "mine.earmodel")


@settings(max_examples=300)
@given(st.sampled_from(SAVED), st.data())
def test_a_forged_header_works_or_says_why(saved, data):
    header, numbers = parts(saved)
    holder, key = header, data.draw(st.sampled_from(sorted(header)))
    while isinstance(holder[key], dict | list) and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(JSON)
    works_or_says_why(joined(header, numbers))


@settings(max_examples=150)
@given(st.sampled_from(SAVED), st.data(), st.sampled_from([0, -1, 1e-38, 3e38, -3e38, np.nan, np.inf]))
def test_forged_numbers_work_or_say_why(saved, data, value):
    facts, arrays = models.unpack(saved, "")
    chosen = arrays[data.draw(st.sampled_from(sorted(arrays)))]
    chosen.flat[: data.draw(st.sampled_from([1, chosen.size]))] = value
    works_or_says_why(models.pack(facts, arrays))


def test_a_pickle_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    header, _ = parts(SAVED[0])
    header["arrays"] = {"basis": {"type": "|O", "shape": [1]}}
    for data in (pickle.dumps(Trap()), joined(header, pickle.dumps(Trap()))):
        with pytest.raises(EarmarkError):
            from_bytes(data, "trap")
    assert not (tmp_path / "sprung").exists()


def test_a_newer_version_is_told_apart_from_damage():
    header, numbers = parts(SAVED[0])
    with pytest.raises(EarmarkError, match="newer Earmark"):
        from_bytes(joined(header | {"version": 2}, numbers), "future")


def test_missing_huge_and_other_files_are_named(tmp_path, unseen):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(models.MOST_BYTES + 1)
    with pytest.raises(LimitError, match="huge"):
        load_model(tmp_path / "huge")
    for path in (tmp_path / "absent", tmp_path, unseen / "nature/rain/20.wav"):
        with pytest.raises(EarmarkError, match=path.name):
            load_model(path)
