"""The default recogniser: kernel ridge regression on a clip's texture and on its voice.

Each example is learnt twice, as it is and roughened. Ridge regression tells exactly what it would have said
of an example that it had not seen. That sets the voice's weight and the bounds of "unknown", so nothing is
left to choose.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from earmark.analysis.mixture import Mixture
from earmark.analysis.recognition import texture, voice
from earmark.analysis.recognition.classifier import Classifier, Study, softmax
from earmark.analysis.recognition.clip import Clip
from earmark.analysis.recognition.roughen import roughened
from earmark.analysis.vectors import unit
from earmark.model import Job
from earmark.model.paths import resource
from earmark.model.recognition import Method

_ENDS = np.cumsum(list(texture.ASPECTS.values()))
_ASPECTS = [slice(end - size, end) for end, size in zip(_ENDS, texture.ASPECTS.values(), strict=True)]
_RIDGE = 0.1
# For each weight of the voice: the share of a class's usual output that a clip needs in order to fit, and how
# much more for being far from its examples. A voice strays further from its examples than a sound does.
_BOUNDS = {1.5: (0.24, 0.0), 0.3: (0.32, 0.32), 0.03: (0.36, 0.4)}
# The voice depends least on the microphone, so it gets the most weight that costs no more log loss than this.
_TOLERANCE = 0.01
_SHARPNESSES = (4, 6, 9, 13, 20)
_NEIGHBOURS = 3
_MOST_REMOTENESS = np.log(6)
_ODDS_PER_MARGIN = 12
_KIND_LINE, _KIND_MARGIN, _NO_LIMIT = 0.6, 0.25, 10


class Description(NamedTuple):
    texture: np.ndarray
    frames: np.ndarray


class _Ridge(NamedTuple):
    voice_weight: float
    duals: np.ndarray
    held_out: np.ndarray
    loss: float
    sharpness: float


class _Examples:
    """Standardised textures, laid out so that a single clip is quickly compared with them all."""

    def __init__(self, textures: np.ndarray) -> None:
        self._aspects = [np.ascontiguousarray(textures[:, aspect].T) for aspect in _ASPECTS]
        self._half_squares = np.ascontiguousarray(_half_squares(textures).T)

    def likeness(self, textures: np.ndarray) -> np.ndarray:
        """(textures, examples): the mean of a Gaussian kernel for each aspect, so that none can veto."""
        total, halves = (
            np.zeros((len(textures), self._half_squares.shape[1]), np.float32),
            _half_squares(textures),
        )
        for number, aspect in enumerate(_ASPECTS):
            exponent = textures[:, aspect] @ self._aspects[number]
            exponent -= halves[:, number, None]
            exponent -= self._half_squares[number]
            total += np.exp(exponent.clip(-20, 0, out=exponent), out=exponent)
        return total / len(_ASPECTS)


def _half_squares(textures: np.ndarray) -> np.ndarray:
    return np.add.reduceat(textures * textures, [aspect.start for aspect in _ASPECTS], axis=1) / 2


class KernelClassifier(Classifier):
    POSITIVE = ("scale", "weights", "variances", "usual_output", "usual_distance", "sharpness")

    def shapes(self) -> dict[str, tuple[int | str, ...]]:
        classes = len(self.classes)
        return {
            "centre": (texture.WIDTH,),
            "scale": (texture.WIDTH,),
            "examples": ("examples", texture.WIDTH),
            "members": ("examples", classes),
            "duals": ("examples", classes),
            "weights": ("components",),
            "means": ("components", voice.WIDTH),
            "variances": ("components", voice.WIDTH),
            "voice_centre": ("components", voice.WIDTH),
            "voices": ("components", voice.WIDTH, classes),
            "usual_output": (classes,),
            "usual_distance": (classes,),
            "sharpness": (1,),
            "bounds": (2,),
            "kinds": (texture.WIDTH, "kinds"),
            "kind_limits": (classes, "kinds"),
        }

    @staticmethod
    def describe(clips: Sequence[Clip]) -> list[Description]:
        alike = defaultdict(list)
        for clip in clips:
            alike[len(clip.mfcc), len(clip.mel)].append(clip)
        textures: dict[Clip, np.ndarray] = {}
        for batch in alike.values():
            rows = texture.textures(np.stack([c.mfcc for c in batch]), np.stack([c.mel for c in batch]))
            textures.update(zip(batch, rows, strict=True))
        return [Description(textures[clip], voice.loud_frames(clip.mfcc)) for clip in clips]

    @classmethod
    def study(cls, clip: Clip) -> Study:
        return cls.describe([clip, roughened(clip)])

    @classmethod
    def fit(
        cls, method: Method, classes: tuple[str, ...], studies: Sequence[Study], labels: np.ndarray, job: Job
    ) -> Self:
        descriptions, labels = [each for study in studies for each in study], np.repeat(labels, 2)
        members = np.eye(len(classes), dtype=np.float32)[labels]
        job.progress(0, "Learning voices")
        frames = [each.frames for each in descriptions]
        background = voice.fit_background(frames)
        vectors = voice.supervectors(background, frames)
        voice_centre = vectors.mean(axis=0)
        vectors = unit(vectors - voice_centre)

        job.progress(0.4, "Learning textures")
        textures = np.stack([each.texture for each in descriptions])
        centre, scale = textures.mean(axis=0), textures.std(axis=0) + 1e-2
        for aspect in _ASPECTS:
            # Two examples then lie one apart in each aspect, on average.
            scale[aspect] *= np.sqrt(2 * (aspect.stop - aspect.start))
        examples = (textures - centre) / scale
        likeness, voice_likeness = _Examples(examples).likeness(examples), vectors @ vectors.T
        fits = []
        for done, weight in enumerate(_BOUNDS):
            job.progress(0.55 + 0.15 * done, "Weighing voice against texture")
            fits.append(_ridge(likeness + np.float32(weight) * voice_likeness, members, weight))
        ridge = next(fit for fit in fits if fit.loss <= min(other.loss for other in fits) + _TOLERANCE)

        own = np.arange(len(labels))
        likeness[own, own] = likeness[own, own ^ 1] = 0
        arrays = {
            "centre": centre,
            "scale": scale,
            "examples": examples,
            "members": members,
            "duals": ridge.duals,
            **vars(background),
            "voice_centre": voice_centre.reshape(background.means.shape),
            "voices": (ridge.voice_weight * vectors.T @ ridge.duals).reshape(*background.means.shape, -1),
            "usual_output": _usual(ridge.held_out[own, labels], labels, least=0.2),
            "usual_distance": _usual(_distances(likeness, members)[own, labels], labels, least=0.05),
            "sharpness": np.array([ridge.sharpness]),
            "bounds": np.array(_BOUNDS[ridge.voice_weight]),
            **_kind_arrays(centre, scale, textures, labels),
        }
        return cls(method, classes, {name: array.astype(np.float32) for name, array in arrays.items()})

    def judge(self, descriptions: Sequence[Description]) -> tuple[np.ndarray, np.ndarray]:
        arrays = self.arrays
        textures = (np.stack([each.texture for each in descriptions]) - arrays["centre"]) / arrays["scale"]
        likeness = self._examples.likeness(textures)
        background = Mixture(arrays["weights"], arrays["means"], arrays["variances"])
        vectors = voice.supervectors(background, [each.frames for each in descriptions])
        vectors = unit(vectors - arrays["voice_centre"].ravel())
        outputs = likeness @ arrays["duals"] + vectors @ arrays["voices"].reshape(-1, len(self.classes))

        least, distance_cost = arrays["bounds"]
        remoteness = np.log(_distances(likeness, arrays["members"]) / arrays["usual_distance"])
        margins = [
            outputs / arrays["usual_output"] - distance_cost * remoteness - least,
            _MOST_REMOTENESS - remoteness,
            (arrays["kind_limits"] - (textures @ arrays["kinds"])[:, None]).min(axis=2),
        ]
        return arrays["sharpness"] * outputs, _ODDS_PER_MARGIN * np.min(margins, axis=0)

    @cached_property
    def _examples(self) -> _Examples:
        return _Examples(self.arrays["examples"])


def _kind_arrays(
    centre: np.ndarray, scale: np.ndarray, textures: np.ndarray, labels: np.ndarray
) -> dict[str, np.ndarray]:
    """A clip does not fit a class if it is far more like speech, or like music, than any of its examples.

    Most of a broadcast is one or the other, and a few examples of other sounds cannot teach that. The shipped
    weights give about 1 for a kind and 0 for anything else. Each model keeps its own copy of them.
    """
    with np.load(resource("sound-kinds.npz")) as shipped:
        weights, offsets = shipped["weights"], shipped["offsets"]
    kinds = textures @ weights + offsets
    limits = np.stack([_kind_limits(kinds[labels == label]) for label in range(labels.max() + 1)])
    return {"kinds": weights * scale[:, None], "kind_limits": limits - offsets - centre @ weights}


def _kind_limits(kinds: np.ndarray) -> np.ndarray:
    """From one class's (examples, kinds). A class that is itself of a kind has no limit for that kind."""
    usual = np.quantile(kinds, 0.9, axis=0)
    reach = np.maximum(usual + np.maximum(2 * kinds.std(axis=0), _KIND_MARGIN), kinds.max(axis=0))
    return np.where(usual > _KIND_LINE, _NO_LIMIT, np.maximum(reach, _KIND_LINE))


def _ridge(kernel: np.ndarray, members: np.ndarray, voice_weight: float) -> _Ridge:
    """Rows come in pairs, an example and its roughened copy, which are held out together."""
    kernel[np.diag_indices_from(kernel)] += _RIDGE
    inverse = np.linalg.inv(kernel)
    duals = inverse @ members
    pairs = np.arange(len(kernel)).reshape(-1, 2)
    residuals = np.linalg.solve(inverse[pairs[:, :, None], pairs[:, None, :]], duals[pairs])
    held_out = members - residuals.reshape(members.shape)
    loss, sharpness = min(
        (-np.log(softmax(sharpness * held_out)[members > 0] + 1e-9).mean(), sharpness)
        for sharpness in _SHARPNESSES
    )
    return _Ridge(voice_weight, duals, held_out, loss, sharpness)


def _distances(likeness: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(rows, classes): how far the nearest few examples of each class are. A likeness of 0 does not count."""
    nearest = np.zeros((len(likeness), members.shape[1], _NEIGHBOURS), np.float32)
    for label, own in enumerate(members.T > 0):
        best = np.sort(likeness[:, own])[:, -_NEIGHBOURS:]
        nearest[:, label, : best.shape[1]] = best
    return 1e-3 - np.log(nearest.sum(axis=2) / np.count_nonzero(nearest, axis=2))


def _usual(values: np.ndarray, labels: np.ndarray, *, least: float) -> np.ndarray:
    """Each class's median, drawn half way to that of all classes, since a class may have few examples."""
    medians = np.array([np.median(values[labels == label]) for label in range(labels.max() + 1)])
    return np.maximum((medians + np.median(medians)) / 2, least)
