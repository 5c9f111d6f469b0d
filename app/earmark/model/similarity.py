"""The settings of a similarity matrix."""

from dataclasses import dataclass

from earmark.model.errors import UsageError

MEASURES = {"bic": "ΔBIC", "mutual": "Mutual similarity", "lsi": "Cosine in LSI space"}
ORDERS = ("time", "label", "cluster")
MOST_MEMBERS = 10_000
MOST_N_BEST = 10
MOST_FACTORS = 500
SHORTEST_STEP_SECONDS = 0.1

# Viridis, from unlike to alike: even in lightness, so it reads in grey and with any colour vision.
SHADES = ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725")


@dataclass(frozen=True, slots=True)
class MatrixSettings:
    """`weight` is λ and `factors` is LSI's k. None lets the set decide them."""

    measure: str = "bic"
    order: str = "time"
    n_best: int = 3
    factors: int | None = None
    weight: float | None = None

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise UsageError(f"There is no method “{self.measure}”. Choose from {', '.join(MEASURES)}.")
        if self.order not in ORDERS:
            raise UsageError(f"There is no order “{self.order}”. Choose from {', '.join(ORDERS)}.")
        if not 1 <= self.n_best <= MOST_N_BEST:
            raise UsageError(f"N-best goes from 1 to {MOST_N_BEST}, not {self.n_best}.")
        if self.factors is not None and not 1 <= self.factors <= MOST_FACTORS:
            raise UsageError(f"LSI takes 1 to {MOST_FACTORS} factors, not {self.factors}.")
        if self.weight is not None and not 0 < self.weight <= 1e6:
            raise UsageError(f"λ must be above 0 and at most a million, not {self.weight}.")
