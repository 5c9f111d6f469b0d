"""The settings of a recogniser, and the names of its classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from earmark.model.errors import UsageError, check_choice
from earmark.model.similarity import check_lsi

UNKNOWN = "unknown"
ORIGIN = "classify"
MODEL_SUFFIX = ".earmodel"
METHODS = {
    "texture": "Texture and voice",
    "hmm": "HMM, direct",
    "hmm-taxonomy": "HMM, down the taxonomy",
    "lsi": "ΔBIC with LSI",
}
FEATURES = {"mfcc": "MFCC", "pca-asp": "PCA-ASP", "ica-asp": "ICA-ASP"}
DIMENSIONS = (7, 13, 23)
THRESHOLD = 0.5
FOLDS = 5
MOST_FOLDS = 20
MOST_FACTORS = 2000


def check_features(features: str, dimensions: int) -> None:
    check_choice("kind of features", features, FEATURES)
    if not isinstance(dimensions, int) or dimensions not in DIMENSIONS:
        raise UsageError(f"Features have 7, 13 or 23 dimensions, not {dimensions}.")


@dataclass(frozen=True, slots=True)
class Method:
    """`features` and `dimensions` are the HMMs'. `n_best` and `factors` are LSI's; None suits the set."""

    name: str = "texture"
    features: str = "mfcc"
    dimensions: int = 13
    n_best: int = 3
    factors: int | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.name, METHODS)
        check_features(self.features, self.dimensions)
        check_lsi(self.n_best, self.factors, MOST_FACTORS)

    @classmethod
    def chosen(
        cls,
        name: str | None = None,
        features: str | None = None,
        dimensions: int | None = None,
        n_best: int | None = None,
        factors: int | None = None,
    ) -> Self:
        """From what a user gave. A setting implies its method, and is refused for any other."""
        for_hmm = features is not None or dimensions is not None
        for_lsi = n_best is not None or factors is not None
        method = cls(
            (name or ("hmm" if for_hmm else "lsi" if for_lsi else "texture")).lower(),
            (features or "mfcc").lower(),
            13 if dimensions is None else dimensions,
            3 if n_best is None else n_best,
            factors,
        )
        if for_hmm and not method.is_hmm:
            raise UsageError(f"Features and dimensions are settings of the HMMs, not of “{method.name}”.")
        if for_lsi and method.name != "lsi":
            raise UsageError(f"N-best and factors are settings of “lsi”, not of “{method.name}”.")
        return method

    @classmethod
    def combinations(
        cls,
        names: Sequence[str] = (),
        features: Sequence[str | None] = (),
        dimensions: Sequence[int | None] = (),
        n_best: Sequence[int | None] = (),
        factors: Sequence[int | None] = (),
    ) -> list[Self]:
        """Each method with every combination of its own settings. A setting implies its method."""
        names = [name.lower() for name in names]
        if (features or dimensions) and not any(name.startswith("hmm") for name in names):
            names.append("hmm")
        if (n_best or factors) and "lsi" not in names:
            names.append("lsi")
        methods = []
        for name in names or ["texture"]:
            if name.startswith("hmm"):
                methods += [cls.chosen(name, f, d) for f in features or [None] for d in dimensions or [None]]
            elif name == "lsi":
                methods += [
                    cls.chosen(name, None, None, n, k) for n in n_best or [None] for k in factors or [None]
                ]
            else:
                methods.append(cls(name))
        return list(dict.fromkeys(methods))

    @property
    def is_hmm(self) -> bool:
        return self.name.startswith("hmm")

    def __str__(self) -> str:
        if self.is_hmm:
            return f"{self.name} {self.features} {self.dimensions}"
        if self.name == "lsi":
            return f"lsi N={self.n_best}" + (f" k={self.factors}" if self.factors else "")
        return self.name


def groups_above(label: str) -> list[str]:
    """`a/b/c` lies in the groups `a/` and `a/b/`."""
    return [label[: place + 1] for place, letter in enumerate(label) if letter == "/"]


def groups_of(classes: Sequence[str]) -> list[str]:
    return sorted({group for label in classes for group in groups_above(label)})


def hinted(classes: Sequence[str], hint: str | None) -> list[bool]:
    """Which classes lie in the group that `hint` names, in full or by its last parts, in any letter case."""
    if not hint:
        return [True] * len(classes)
    ending = f"/{hint.strip().strip('/')}/".casefold()
    named = tuple(group for group in groups_of(classes) if f"/{group}".casefold().endswith(ending))
    if not named:
        known = ", ".join(group.rstrip("/") for group in groups_of(classes))
        advice = f"Choose from {known}." if known else "Its classes were not in nested folders."
        raise UsageError(f"The model has no group “{hint}”. {advice}")
    return [label.startswith(named) for label in classes]
