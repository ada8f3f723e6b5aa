"""Applying rules to columns, which is the same for a layer's features and for a tile's cells."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...core.predict.classifier import Classifier
from ...core.predict.score import NO_SCORE
from ...core.rules.rule import RuleSet
from ..output.contents import Basis
from ..output.zones import Zones
from ..table.field_checks import on_scales
from .drift import DriftMonitor
from .request import Classification
from .result import Decisions
from .tally import Tally


class RuleApplier:
    """A rule set that is ready to decide and score as one request asks. Threads can share it.

    Attributes
    ----------
    rules : RuleSet
    outcomes : Outcomes
        What each outcome means. A majority filter adds one for each class.
    unclassified : int
        The outcome of a row that no rule decides.
    first_smoothed : int
        The outcome of a cell that a majority filter gives the first class. The others follow it.
    skipped : int
        The outcome of a row that is not to be classified. It is the last, and not in `outcomes`.
    """

    def __init__(self, rules: RuleSet, request: Classification) -> None:
        self.rules = rules
        self._classifier = Classifier(rules, partial=request.partial)
        self.outcomes = self._classifier.outcomes
        self.unclassified = self._classifier.unclassified
        self.first_smoothed = len(self.outcomes)
        if request.majority:
            self.outcomes = self.outcomes.with_smoothed(len(rules.classes))
        self.skipped = len(self.outcomes)
        self._scored_class = None
        self._scorer = None
        if request.score is not None:
            self._scored_class = rules.legend.position(request.score, "the model")
            self._scorer = self._classifier.scorer(self._scored_class)

    def decide(
        self, columns: Mapping[str, Column], skip: Array | None = None, halo: Array | None = None
    ) -> tuple[Decisions, DriftMonitor]:
        """Return the decision of each row, and what was seen of the values.

        Parameters
        ----------
        columns : mapping of str to Column
            The values of each attribute that the rules use.
        skip : array of bool, optional
            The rows that are not to be classified.
        halo : array of bool, optional
            The rows that belong to another tile, which counts their unseen categories.
        """
        scales = self.rules.scales
        kept = None
        if skip is not None and skip.any():
            kept = ~skip
            columns = {name: columns[name].take(kept) for name in self.rules.inputs}
            if halo is not None:
                halo = halo[kept]
        columns = on_scales(columns, scales)
        # The outcome, the score and the monitor all need the bins, so those are found once.
        bins = self._classifier.bins(columns)
        outcome = _in_all_rows(self._classifier(bins), kept, self.skipped)
        score = _in_all_rows(self._scorer(bins), kept, NO_SCORE) if self._scorer else None
        own_rows = slice(None) if halo is None else ~halo
        return Decisions(outcome, score), DriftMonitor.of(scales, columns, bins, own_rows)

    def all_skipped(self, size: int) -> Decisions:
        """Return the decisions of so many rows, none of which is to be classified."""
        score = np.full(size, NO_SCORE, np.uint16) if self._scorer else None
        return Decisions(np.full(size, self.skipped), score)

    def tally(self, decisions: Decisions, drift: DriftMonitor, hectares: Array | None) -> Tally:
        """Return the count of each outcome and score, and their areas if `hectares` are given."""
        tally = Tally(drift=drift)
        tally.count("outcome", decisions.outcome, self.skipped + 1, hectares)
        if decisions.score is not None:
            tally.count("score", decisions.score, NO_SCORE + 1, hectares)
        return tally

    def basis(self, zones: Zones | None) -> Basis:
        """Return what the outputs are made from."""
        return Basis(self.rules, self.outcomes, self._scored_class, zones)


def _in_all_rows(values: Array, kept: Array | None, filler: int) -> Array:
    """Return the values of the kept rows in their places, with `filler` in the others."""
    if kept is None:
        return values
    all_rows = np.full(len(kept), filler, values.dtype)
    all_rows[kept] = values
    return all_rows
