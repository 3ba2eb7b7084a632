"""The allowed range of every numeric option, for Python and the command line alike."""

from phonate.core.arguments import argument
from phonate.core.errors import UsageError

RANGES: dict[str, tuple[float, float]] = {
    "folds": (2, 100),
    "repeats": (1, 100),
    "seed": (0, 2**31 - 1),
    "per_person": (1, 100_000),
    "permutations": (0, 100_000),
    "sensitivity": (0.01, 0.999),
    "prevalence": (0.0001, 0.99),
    "people": (1, 100_000),
    "recordings": (1, 1_000),
    "visits": (1, 100),
    "drift": (-10, 10),
    "effect": (0, 10),
    "confounding": (0, 2),
    "case_share": (0, 1),
    "seconds": (2, 60),
    "rate": (4_000, 384_000),
    "window_days": (0, 36_500),
    "age": (0, 120),
    "jobs": (1, 1_024),
}


def require_within(**options: float | None) -> None:
    """None stands for an option's default, and always passes."""
    for name, value in options.items():
        low, high = RANGES[name]
        if value is not None and not low <= value <= high:
            raise UsageError(f"{argument(name)} must be from {low:,} to {high:,}, not {value}.")
