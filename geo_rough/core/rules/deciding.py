"""The ways in which a rule set decides, and what follows from each."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Decider: TypeAlias = Literal["first", "vote", "weighted", "dominance"]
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
        Whether every rule that matches adds to its class's sum.
    weighted : bool
        Whether those sums are of fitted weights, and not counts of votes.
    ordered : bool
        Whether the classes are ordered. Rules then conclude "at least" or "at most" a class,
        and each row has a lower and an upper bound.
    """

    summary: str
    first_match: bool = False
    votes: bool = False
    weighted: bool = False
    ordered: bool = False


DECIDING: dict[Decider, Deciding] = {
    "first": Deciding(summary="The first rule that matches decides.", first_match=True),
    "vote": Deciding(summary="Every rule that matches has a vote.", votes=True),
    "weighted": Deciding(
        summary="Each rule that matches adds its weight to its class, and the greatest sum wins.",
        votes=True,
        weighted=True,
    ),
    "dominance": Deciding(
        summary="At each step between two classes, the first rule that speaks of it decides.",
        ordered=True,
    ),
}
