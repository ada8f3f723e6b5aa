"""Minimum rules with prior weights, in Wang and Bian's seven steps (2004).

The paper discards the inconsistent table. Here it counts in steps 4 to 6, so that every rule of
step 7 is certain on the whole table.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ....errors import InputError, LimitError
from ....names import find_name
from ....progress import SILENT, Progress
from ...arrays import Array
from ...rough import bitsets as subsets
from ...rough.all_reducts import MAX_ATTRIBUTES
from ...rough.granules import first_rows, impure
from ...rough.table import KnowledgeTable

MAX_ROWS = 50_000
MAX_VALUE_REDUCTS = 5_000_000


@dataclass(frozen=True, slots=True)
class RowReducts:
    """The least sets of one row's conditions that still imply its decision."""

    core: tuple[str, ...]
    reducts: list[tuple[str, ...]]
    chosen: tuple[str, ...]
    """The one with the largest sum of prior weights. Empty where missing values leave none."""


@dataclass(frozen=True, eq=False)
class SevenSteps:
    consistent: KnowledgeTable
    inconsistent: KnowledgeTable
    significance: dict[str, float]
    """1 − the ratio of the positive regions without and with an attribute."""
    dropped: list[str]
    reduct: list[str]
    rows: list[RowReducts]
    """One for each row of the consistent table."""


def seven_steps(
    table: KnowledgeTable, weights: Mapping[str, float] | None = None, progress: Progress = SILENT
) -> SevenSteps:
    """On a table that is already discretized."""
    if table.decision is None:
        raise InputError("Wang and Bian's steps need a decision; name the target field")
    merged = table.merged()
    priors = dict.fromkeys(merged.attributes, Fraction(1))
    for name, weight in (weights or {}).items():
        priors[find_name(name, priors, "attribute", "the table")] = Fraction(str(weight))
    mixed, whole = impure(merged.granules(), merged.outcomes()), merged.dependency()
    reduct = merged.best_reduct("weight", weights)
    dropped = sorted((name for name in priors if name not in reduct), key=priors.__getitem__)
    return SevenSteps(
        consistent=merged.take(np.flatnonzero(~mixed)),
        inconsistent=merged.take(np.flatnonzero(mixed)),
        significance={name: merged.significance(name) / (whole or 1) for name in priors},
        dropped=dropped,
        reduct=reduct,
        rows=_value_reducts(merged.select(reduct), np.flatnonzero(~mixed), priors, progress),
    )


def _value_reducts(
    table: KnowledgeTable, rows: Array, priors: Mapping[str, Fraction], progress: Progress
) -> list[RowReducts]:
    names, granule = table.attributes, table.granules()
    examples = first_rows(granule)
    if len(examples) > MAX_ROWS or len(names) > MAX_ATTRIBUTES:
        raise LimitError(
            f"value reducts are limited to {MAX_ROWS:,} distinct rows and {MAX_ATTRIBUTES} "
            "attributes; use fewer bins, a sample, or the default method"
        )
    if not names or not len(rows):
        return [RowReducts((), [], ())] * len(rows)
    distinct = table.merged()
    matrix = np.zeros((len(distinct), 32 if len(names) <= 32 else 64), np.int32)
    matrix[:, : len(names)] = np.column_stack(distinct.codes())
    rivals = [matrix[distinct.outcomes() != code] for code in range(len(table.classes))]
    own = np.zeros((len(table), matrix.shape[1]), np.int32)
    own[:, : len(names)] = np.column_stack(table.codes())
    known = subsets.as_subsets(np.column_stack([~c.missing for c in table.columns.values()]))
    wanted, listed, by_granule = np.unique(granule[rows]).tolist(), 0, {}

    def named(found: Iterator[int]) -> list[tuple[str, ...]]:
        places = sorted(map(subsets.members, found), key=lambda each: (len(each), each))
        return [tuple(names[index] for index in each) for each in places]

    for number in progress.watch(wanted, "Finding value reducts", len(wanted), every=10):
        row = examples[number]
        differing = subsets.as_subsets(rivals[table.outcomes()[row]] != own[row]) & known[row]
        entries = subsets.least_of(differing)
        found = named(subsets.transversals(entries, len(names), progress.check))
        if (listed := listed + len(found)) > MAX_VALUE_REDUCTS:
            raise LimitError(
                f"this table has more than {MAX_VALUE_REDUCTS:,} value reducts; "
                "use fewer attributes, or the default method"
            )
        core = tuple(name for name in names if found and all(name in each for each in found))
        chosen = max(found, key=lambda each: sum(priors[name] for name in each), default=())
        by_granule[number] = RowReducts(core, found, chosen)
    return [by_granule[number] for number in granule[rows].tolist()]
