"""How rules are learned."""

from dataclasses import dataclass
from typing import Any, Literal

from ...errors import InputError
from ...options import check_options, option
from ...spelling import option_name
from ..rough.approximations import check_beta
from ..rough.dominance import Criterion
from ..rules.rule import COVERING_BETA, MAX_RULES
from . import tuning

Method = Literal["covering", "wang_bian", "lem2", "granules", "weighted"]
Kinds = Literal["both", "certain", "possible"]

_LARGEST_SEED = 2**31 - 1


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
    """The learner's options. Its constants are in tuning.py."""

    max_rules: int | None = option(
        None, "Most rules", "At most this many rules, for a short list.", metavar="N", at_least=1
    )
    balance: bool = option(
        False, "Balance the classes", "Let every class weigh the same, however rare."
    )
    ensemble: bool = option(
        False, "Ensemble", "Thousands of rules that vote: more accurate, but too many to read."
    )
    method: Method = option(
        "weighted",
        "Method",
        "How rules are found. Weighted rules vote, and in a covering list one rule decides. "
        "The others are for reproducing a study.",
        # QGIS scripts give a choice by its position, so new ones go last.
        choices={
            "covering": "Sequential covering",
            "wang_bian": "Wang and Bian's seven steps",
            "lem2": "LEM2",
            "granules": "Whole granules",
            "weighted": "Short rules that vote with weights",
        },
    )
    rules: Kinds = option(
        "both",
        "Rules to keep",
        "Certain rules have a CF of at least 1 − β, and possible ones a lower CF. LEM2's possible "
        "rules cover the upper approximations.",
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
        "The fewest rows that a rule must be right about. Raise it for fewer, wider rules.",
        metavar="N",
        at_least=1,
    )
    tolerance: float | None = option(
        None,
        "Quality that the reduct may give up",
        "The quality that the reduct may give up for fewer attributes: 0.02 is two points. "
        f"By default from {tuning.TOLERANCE} to {tuning.MAX_TOLERANCE}, by the number of "
        "attributes and of training polygons. The textbook methods go by the dependency γ, and "
        "give up none by default.",
        metavar="T",
        at_least=0,
        at_most=1,
    )
    seed: int = option(
        0,
        "Seed",
        "Another seed draws other folds and samples, and so gives another model.",
        metavar="N",
        at_least=0,
        at_most=_LARGEST_SEED,
    )

    given: str | None = None
    """An attribute for each of whose values rules are learned apart."""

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
        if self.tolerance is not None and (self.ensemble or self.criteria):
            raise InputError(
                "an ensemble and rules on criteria keep every attribute that tells something; "
                f"leave out {option_name('tolerance')}"
            )

    @property
    def is_textbook(self) -> bool:
        """Whether the method is one of those that work on fixed bins."""
        return self.method not in ("weighted", "covering")

    @property
    def validates(self) -> bool:
        """Whether the reduct is chosen by cross-validation."""
        return not (self.is_textbook or self.ensemble or self.criteria or self.given)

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

    def reduct_tolerance(self, attributes: int, chance: float) -> float:
        """Return the tolerance that is asked for, or else the usual one, or `chance` if more."""
        if self.tolerance is not None:
            return self.tolerance
        usual = tuning.TOLERANCE + tuning.TOLERANCE_PER_ATTRIBUTE * attributes
        return min(max(usual, chance), tuning.MAX_TOLERANCE)

    @property
    def rule_limit(self) -> int:
        """The most weighted rules to keep."""
        return self.max_rules or tuning.MAX_RULES

    @property
    def list_limit(self) -> int:
        """The most rules in a list. A support that the user asks for decides their number."""
        return self.max_rules or (MAX_RULES if self.min_support else tuning.COVERING_RULES)
