"""How rules are learned."""

from dataclasses import dataclass
from typing import Any, Literal

from ...errors import InputError
from ...options import check_options, option
from ...spelling import option_name
from ..rough.approximations import check_beta
from ..rough.dominance import Criterion
from ..rules.rule import COVERING_BETA, MAX_RULES

Method = Literal["covering", "wang_bian", "lem2", "granules"]
Kinds = Literal["both", "certain", "possible"]

READABLE_RULES = 500


def _criteria_from(value: Any) -> list[Any]:
    """Read criteria that are written as `slope`, or with an order as `soil=poor,fair,good`."""
    criteria = []
    for item in [value] if isinstance(value, str | Criterion) else value:
        if isinstance(item, str):
            attribute, _, order = item.partition("=")
            item = Criterion(attribute.strip(), tuple(order.split(",")) if order else ())
        criteria.append(item)
    return criteria


def criteria_option(direction: Literal["better", "worse"]) -> Any:
    """Return the option `gain` or `cost`, which learning and analysis share."""
    return option(
        (),
        f"Criteria of which more is {direction}",
        f"An attribute of which more is {direction}. For categories add their order, "
        "as in soil=poor,fair,good.",
        metavar="NAME[=LOW,…,HIGH]",
        parse=_criteria_from,
        repeatable=True,
    )


@dataclass(frozen=True)
class Settings:
    """The learner's options, and then its constants that benchmarks/defaults.py cross-validates."""

    max_rules: int | None = option(
        None, "Most rules", "At most this many rules, for a short list.", metavar="N", at_least=1
    )
    balance: bool = option(
        False, "Balance the classes", "Let every class weigh the same, however rare."
    )
    ensemble: bool = option(
        False, "Ensemble", "Many rule sets that vote: more accurate, and harder to read."
    )
    method: Method = option(
        "covering",
        "Method",
        "How rules are found. All but the first are for reproducing a study.",
        choices={
            "covering": "Sequential covering",
            "wang_bian": "Wang and Bian's seven steps",
            "lem2": "LEM2",
            "granules": "Whole granules",
        },
    )
    rules: Kinds = option(
        "both",
        "Rules to keep",
        "Certain rules come from lower approximations. Only LEM2 covers the upper ones apart.",
        choices={"both": "Certain and possible", "certain": "Certain", "possible": "Possible"},
    )
    gain: tuple[Criterion, ...] = criteria_option("better")
    cost: tuple[Criterion, ...] = criteria_option("worse")
    beta: float | None = option(
        None,
        "Admissible error of a certain rule (β)",
        "A rule that is right at least 1 − β of the time counts as certain. "
        f"By default {COVERING_BETA}, and 0 for the textbook methods.",
        at_least=0,
        at_most=0.5,
        check=check_beta,
    )
    min_support: int | None = option(
        None,
        "Fewest rows for a rule",
        "The fewest rows for a rule. Raise it for fewer rules. By default it grows with the table.",
        metavar="N",
        at_least=1,
    )

    given: str | None = None
    """An attribute for each of whose values rules are learned apart."""
    members: int = 20
    """The number of rule sets in an ensemble."""
    class_weight_power: float = 0.15
    """How far classes are balanced unasked, from 0 to 1."""
    coarse_bins: int = 4
    smoothing: float = 4.0
    breadth: float = 1.3
    parsimony: float = 0.003
    jitter: float = 0.1
    """Noise, in standard deviations, that rules should withstand."""

    def __post_init__(self) -> None:
        check_options(self)
        if self.is_textbook and (self.ensemble or self.balance):
            raise InputError(f"{self.method} has no ensemble or balancing; use the default method")
        if self.criteria and (self.ensemble or self.is_textbook):
            raise InputError("criteria give rules of their own; leave out the method and ensemble")
        if self.ensemble and self.max_rules:
            raise InputError(
                f"an ensemble has many rules; ask for it or for {option_name('max_rules')}, "
                "not both"
            )
        if self.rules == "possible" and self.method != "lem2":
            raise InputError(
                f"only lem2 covers the upper approximations apart, and {self.method} already has "
                f"its possible rules; leave out {option_name('rules')}, or choose that method"
            )

    @property
    def is_textbook(self) -> bool:
        """Whether the method is one of those that work on fixed bins."""
        return self.method != "covering"

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """The criteria of either direction. With any, the classes are ordered."""
        return self.gain + self.cost

    @property
    def admissible_error(self) -> float:
        """The β that is asked for, or else the method's own."""
        if self.beta is not None:
            return self.beta
        return 0.0 if self.is_textbook else COVERING_BETA

    @property
    def rule_limit(self) -> int:
        """The most rules to keep. A support that the user asks for decides their number."""
        return self.max_rules or (MAX_RULES if self.min_support else READABLE_RULES)
