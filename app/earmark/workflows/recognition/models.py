"""Saves and opens trained models."""

from dataclasses import asdict
from pathlib import Path

from earmark.analysis.recognition.recogniser import MOST_CLASSES, Recogniser, classifier_for
from earmark.model.paths import PathLike, absolute
from earmark.model.recognition import Method
from earmark.storage import models
from earmark.workflows.targets import check_target

_LONGEST_LABEL = 1000
_MOST_LEVELS = 20


def check_model_target(path: PathLike) -> Path:
    return check_target(path, models.SIGNATURE, text=False)


def save_model(model: Recogniser, path: PathLike) -> None:
    """Write a model. It takes the place of nothing but another model."""
    models.write_bytes(to_bytes(model), check_model_target(path))


def load_model(path: PathLike) -> Recogniser:
    """Open a saved model. The file holds only names and numbers."""
    return from_bytes(models.read_bytes(absolute(path)), str(path))


def to_bytes(model: Recogniser) -> bytes:
    facts = {"method": asdict(model.method), "examples": dict(model.examples), "seconds": model.seconds}
    return models.pack(facts, model.classifier.arrays)


def from_bytes(data: bytes, name: str) -> Recogniser:
    facts, arrays = models.unpack(data, name)
    try:
        method, examples, seconds = Method(**facts["method"]), facts["examples"], float(facts["seconds"])
        if not 2 <= len(examples) <= MOST_CLASSES or not all(map(is_class_name, examples)):
            raise ValueError("its classes are impossible")
        if not all(type(count) is int for count in examples.values()) or not 0 < seconds < 1e6:
            raise ValueError("its examples are impossible")
        return Recogniser(classifier_for(method)(method, tuple(examples), arrays), examples, seconds)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise models.damaged(name, error) from error


def is_class_name(label: str) -> bool:
    parts = label.split("/")
    return len(label) <= _LONGEST_LABEL and len(parts) <= _MOST_LEVELS and all(parts)
