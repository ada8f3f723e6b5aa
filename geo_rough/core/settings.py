"""How rules are learned."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from ..records import check_fields
from .approximations import check_beta

Method = Literal["covering", "wang_bian", "lem2", "granules"]
Kinds = Literal["both", "certain", "possible"]

COVERING_BETA = 0.05
USER_SETTINGS = ("beta", "min_support", "method", "rules")
"""Those that every front end offers."""


@dataclass(frozen=True)
class Settings:
    """benchmarks/defaults.py cross-validates these values."""

    beta: float | None = None
    """By default 0.05, and 0 for the textbook methods."""
    min_support: int | None = None
    """By default it grows with the table, and is 1 for the textbook methods."""
    method: Method = "covering"
    rules: Kinds = "both"
    """Certain rules come from lower approximations, and possible ones from upper."""
    coarse_bins: int = 7
    smoothing: float = 12.0
    breadth: float = 1.3
    parsimony: float = 0.01
    shake: float = 0.1
    """Noise, in standard deviations, that rules on separable classes should withstand."""

    def __post_init__(self) -> None:
        check_fields(self, "the settings")
        check_beta(self.admissible_error)
        if self.min_support is not None and self.min_support < 1:
            raise InputError(f"min_support must be 1 or more, not {self.min_support}")

    @property
    def admissible_error(self) -> float:
        usual = COVERING_BETA if self.method == "covering" else 0.0
        return usual if self.beta is None else self.beta
