"""The ways in which a rule set decides, and what follows from each."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Decider: TypeAlias = Literal["first", "vote", "dominance"]
"""The name of a way of deciding, as a model file stores it."""


@dataclass(frozen=True, kw_only=True)
class Deciding:
    """What other code needs to know of one way of deciding.

    Attributes
    ----------
    summary : str
        One sentence that tells a reader how the rules decide.
    first_match : bool
        Whether the first rule that matches decides alone, so that no later one can change it.
    votes : bool
        Whether every rule that matches has a vote, as in an ensemble.
    ordered : bool
        Whether the classes are ordered. Rules then conclude "at least" or "at most" a class,
        and each row has a lower and an upper bound.
    has_expression : bool
        Whether the rules can be exported as one SQL or QGIS expression.
    has_style : bool
        Whether the rules can be exported as a rule-based QGIS style.
    """

    summary: str
    first_match: bool = False
    votes: bool = False
    ordered: bool = False
    has_expression: bool = False
    has_style: bool = False


DECIDING: dict[Decider, Deciding] = {
    "first": Deciding(
        summary="The first rule that matches decides.",
        first_match=True,
        has_expression=True,
        has_style=True,
    ),
    "vote": Deciding(
        summary="Every rule that matches has a vote.",
        votes=True,
    ),
    "dominance": Deciding(
        summary="At each step between two classes, the first rule that speaks of it decides.",
        ordered=True,
        has_expression=True,
    ),
}
