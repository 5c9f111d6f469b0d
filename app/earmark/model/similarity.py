"""The settings of a similarity matrix."""

from dataclasses import dataclass
from typing import SupportsIndex

from earmark.model.errors import UsageError, check_choice

MEASURES = {"bic": "ΔBIC", "mutual": "Mutual similarity", "lsi": "Cosine in LSI space"}
ORDERS = ("time", "label", "cluster")
MOST_MEMBERS = 10_000
MOST_N_BEST = 10
MOST_FACTORS = 500
SHORTEST_STEP_SECONDS = 0.1

# Viridis, from unlike to alike: even in lightness, so it reads in grey and with any colour vision.
SHADES = ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725")


def check_lsi(n_best: int, factors: int | None, most_factors: int) -> None:
    if not isinstance(n_best, SupportsIndex) or not 1 <= n_best <= MOST_N_BEST:
        raise UsageError(f"N-best goes from 1 to {MOST_N_BEST}, not {n_best}.")
    if factors is not None and not 1 <= factors <= most_factors:
        raise UsageError(f"LSI takes 1 to {most_factors} factors, not {factors}.")


@dataclass(frozen=True, slots=True)
class MatrixSettings:
    """`weight` is λ and `factors` is LSI's k. None lets the set decide them."""

    measure: str = "bic"
    order: str = "time"
    n_best: int = 3
    factors: int | None = None
    weight: float | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.measure, MEASURES)
        check_choice("order", self.order, ORDERS)
        check_lsi(self.n_best, self.factors, MOST_FACTORS)
        if self.weight is not None and not 0 < self.weight <= 1e6:
            raise UsageError(f"λ must be above 0 and at most a million, not {self.weight}.")
