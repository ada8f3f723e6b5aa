"""How rules are learned."""

from dataclasses import dataclass
from typing import Literal

from ...errors import InputError
from ...schema import check_fields
from ..rough.approximations import check_beta
from ..rules.rule import COVERING_BETA, MAX_RULES

Method = Literal["covering", "wang_bian", "lem2", "granules"]
Kinds = Literal["both", "certain", "possible"]

READABLE_RULES = 500
USER_SETTINGS = (
    "beta",
    "min_support",
    "method",
    "rules",
    "max_rules",
    "balance",
    "ensemble",
    "gain",
    "cost",
)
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
    max_rules: int | None = None
    balance: bool = False
    """Whether every class weighs the same, however rare."""
    ensemble: bool = False
    gain: tuple[str, ...] = ()
    cost: tuple[str, ...] = ()
    """Criteria of which more is better, and worse. With any, the classes are ordered."""
    given: str | None = None
    """An attribute for each of whose values rules are learned apart."""
    members: int = 20
    class_weight_power: float = 0.15
    """How far classes are balanced unasked, from 0 to 1."""
    coarse_bins: int = 4
    smoothing: float = 4.0
    breadth: float = 1.3
    parsimony: float = 0.003
    jitter: float = 0.1
    """Noise, in standard deviations, that rules should withstand."""

    def __post_init__(self) -> None:
        check_fields(self, "the settings")
        check_beta(self.admissible_error)
        for name in ("min_support", "max_rules", "members"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"{name} must be 1 or more, not {value}")
        if self.method != "covering" and (self.ensemble or self.balance):
            raise InputError(f"{self.method} has no ensemble or balancing; use the default method")
        if (self.gain or self.cost) and (self.ensemble or self.method != "covering"):
            raise InputError("criteria give rules of their own; leave out the method and ensemble")
        if self.ensemble and self.max_rules:
            raise InputError("an ensemble has many rules; ask for it or for max_rules, not both")

    @property
    def admissible_error(self) -> float:
        usual = COVERING_BETA if self.method == "covering" else 0.0
        return usual if self.beta is None else self.beta

    @property
    def rule_limit(self) -> int:
        """A support that the user asks for decides the number of rules."""
        return self.max_rules or (MAX_RULES if self.min_support else READABLE_RULES)
