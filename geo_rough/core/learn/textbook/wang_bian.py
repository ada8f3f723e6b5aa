"""Minimum rules with prior weights, in Wang and Bian's seven steps (2004).

The paper discards the inconsistent table. Here it counts in steps 4 to 6, so that every rule of
step 7 is certain on the whole table.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ....errors import InputError, LimitError
from ....names import find_name
from ....progress import SILENT, Progress
from ...arrays import Array
from ...rough import bitsets
from ...rough.all_reducts import MAX_ATTRIBUTES
from ...rough.approximate import least_region, thinned
from ...rough.granules import first_rows, impure
from ...rough.table import KnowledgeTable

MAX_ROWS = 50_000
MAX_VALUE_REDUCTS = 5_000_000


@dataclass(frozen=True, slots=True)
class RowReducts:
    """The value reducts of one row: the least sets of its conditions that imply its decision.

    Attributes
    ----------
    core : tuple of str
        The value core: the attributes that are in every value reduct.
    reducts : list of tuple of str
        The attributes of each value reduct, the smallest first.
    chosen : tuple of str
        The one with the largest sum of prior weights, or the shortest if those are all the same.
        It is empty where missing values leave none.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas as pd
    >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
    >>> plots["slope"] = ["flat", "flat", "steep"]
    >>> plots["road"] = ["near", "near", "far"]
    >>> plots["cover"] = ["marsh", "field", "wood"]
    >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
    >>> table.wang_bian().rows[1]
    RowReducts(core=('soil', 'slope'), reducts=[('soil', 'slope')], chosen=('soil', 'slope'))
    """

    core: tuple[str, ...]
    reducts: list[tuple[str, ...]]
    chosen: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class SevenSteps:
    """What the steps of Wang and Bian (2004) find. `KnowledgeTable.wang_bian` returns it.

    Attributes
    ----------
    consistent : KnowledgeTable
        The distinct rows whose attributes decide their class.
    inconsistent : KnowledgeTable
        The other distinct rows.
    significance : dict of str to float
        For each attribute, 1 less the ratio of the positive regions without it and with it.
    dropped : list of str
        The attributes that were dispensable in their turn, the lightest first.
    reduct : list of str
        The attributes that are left.
    rows : list of RowReducts
        The value reducts of each row of the consistent table.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas as pd
    >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
    >>> plots["slope"] = ["flat", "flat", "steep"]
    >>> plots["road"] = ["near", "near", "far"]
    >>> plots["cover"] = ["marsh", "field", "wood"]
    >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
    >>> table.wang_bian({"soil": 0.5, "slope": 0.3, "road": 0.2})
    SevenSteps(3 consistent and 0 inconsistent rows, reduct=['soil', 'slope'], dropped=['road'])
    """

    consistent: KnowledgeTable
    inconsistent: KnowledgeTable
    significance: dict[str, float]
    dropped: list[str]
    reduct: list[str]
    rows: list[RowReducts]

    def __repr__(self) -> str:
        return (
            f"SevenSteps({len(self.consistent):,} consistent and {len(self.inconsistent):,} "
            f"inconsistent rows, reduct={self.reduct}, dropped={self.dropped})"
        )


def seven_steps(
    table: KnowledgeTable,
    weights: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
    tolerance: float = 0.0,
) -> SevenSteps:
    """Run the steps on a table that is already discretized. Prior weights are 1 by default.

    With a `tolerance`, step 5 may give up so much of the dependency, and the rows that it leaves
    in doubt are inconsistent too.
    """
    if table.decision is None:
        raise InputError("Wang and Bian's steps need a decision; name the target field")
    merged = table.merged()
    priors = dict.fromkeys(merged.attributes, Fraction(1))
    for name, weight in (weights or {}).items():
        priors[find_name(name, priors, "attribute", "the table")] = Fraction(str(weight))
    dependency = merged.dependency()
    reduct = merged.best_reduct("weight", weights)
    if tolerance:
        by_name = {name: float(prior) for name, prior in priors.items()}
        reduct = thinned(merged, reduct, least_region(merged, tolerance), by_name)
    mixed = impure(merged.granules(reduct), merged.outcomes())
    consistent_rows = np.flatnonzero(~mixed)
    dropped = [name for name in priors if name not in reduct]
    return SevenSteps(
        consistent=merged.take(consistent_rows),
        inconsistent=merged.take(np.flatnonzero(mixed)),
        significance={name: merged.significance(name) / (dependency or 1) for name in priors},
        dropped=sorted(dropped, key=lambda name: priors[name]),
        reduct=reduct,
        rows=_value_reducts(merged.select(reduct), consistent_rows, priors, progress),
    )


def _value_reducts(
    table: KnowledgeTable, rows: Array, priors: Mapping[str, Fraction], progress: Progress
) -> list[RowReducts]:
    """Return the value reducts of some rows. They are found once for each granule."""
    names = table.attributes
    granule = table.granules()
    examples = first_rows(granule)
    if len(examples) > MAX_ROWS or len(names) > MAX_ATTRIBUTES:
        raise LimitError(
            f"value reducts are limited to {MAX_ROWS:,} distinct rows and {MAX_ATTRIBUTES} "
            "attributes; use fewer bins, a sample, or the default method"
        )
    if not names or not len(rows):
        return [RowReducts((), [], ())] * len(rows)
    distinct = table.merged()
    distinct_values = bitsets.padded_matrix(distinct.codes(), np.int32)
    rivals = [distinct_values[distinct.outcomes() != code] for code in range(len(table.classes))]
    values = bitsets.padded_matrix(table.codes(), np.int32)
    is_known = np.column_stack([~column.missing for column in table.columns.values()])
    known = bitsets.as_subsets(is_known)

    numbers = np.unique(granule[rows]).tolist()
    by_granule = {}
    total = 0
    for number in progress.watch(numbers, "Finding value reducts", len(numbers), every=10):
        row = examples[number]
        # A value reduct must part the row from each row of another class, by a known value.
        differing = bitsets.as_subsets(rivals[table.outcomes()[row]] != values[row]) & known[row]
        subsets = bitsets.transversals(bitsets.least_of(differing), len(names), progress.check)
        by_granule[number] = _row_reducts(subsets, names, priors)
        total += len(by_granule[number].reducts)
        if total > MAX_VALUE_REDUCTS:
            raise LimitError(
                f"this table has more than {MAX_VALUE_REDUCTS:,} value reducts; "
                "use fewer attributes, or the default method"
            )
    return [by_granule[number] for number in granule[rows].tolist()]


def _row_reducts(
    subsets: Iterable[int], names: Sequence[str], priors: Mapping[str, Fraction]
) -> RowReducts:
    by_position = [bitsets.members(subset) for subset in subsets]
    if not by_position:
        return RowReducts((), [], ())
    by_position.sort(key=lambda positions: (len(positions), positions))
    reducts = [tuple(names[index] for index in positions) for positions in by_position]
    core = tuple(name for name in names if all(name in reduct for reduct in reducts))
    if len(set(priors.values())) == 1:
        # A sum of equal weights would only reward length.
        return RowReducts(core, reducts, reducts[0])
    heaviest = max(reducts, key=lambda reduct: sum(priors[name] for name in reduct))
    return RowReducts(core, reducts, heaviest)
