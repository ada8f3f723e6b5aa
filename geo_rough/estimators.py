"""scikit-learn estimators. They take DataFrames with categorical columns and missing values."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils import assert_all_finite
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("the estimators need scikit-learn 1.6: install geo-rough[sklearn]") from error

from .adapters.vector.arrow import from_series, to_column
from .api.facades import Rules, dressed
from .core.arrays import Array
from .core.binning.methods import Bins, resolve
from .core.column import Column
from .core.learn.importance import reduce_attributes
from .core.learn.induce import induce
from .core.learn.settings import Settings
from .core.predict.classifier import Classifier
from .core.rough.table import KnowledgeTable
from .core.rules.rule import CategoryScale
from .core.rules.scales import scale_of
from .errors import NoRuleError, warn
from .workflow.table.field_checks import on_scales


class _OnTables(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = getattr(self, "method", "") not in Discretizer.UNSUPERVISED
        return tags

    def _columns(self, data: Any, *, reset: bool) -> dict[str, Column]:
        """Text, booleans and pandas categoricals are categories. An array holds quantities."""
        if not reset:
            check_is_fitted(self)
        if isinstance(data, pd.DataFrame) and data.size:
            validate_data(self, data, reset=reset, skip_check_array=True)
            columns = [to_column(from_series(series)) for _, series in data.items()]
        else:
            floats = [np.float64, np.float32]
            values = validate_data(
                self, data, reset=reset, dtype=floats, ensure_all_finite="allow-nan"
            )
            columns = [Column(np.ascontiguousarray(column)) for column in values.T]
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(len(columns))])
        return dict(zip(names, columns, strict=True))

    def _table(self, data: Any, y: Any) -> tuple[KnowledgeTable, Array]:
        """The table, whose classes are positions, and the labels that they stand for."""
        columns = self._columns(data, reset=True)
        counts = np.ones(len(next(iter(columns.values()))), np.int64)
        if not self.__sklearn_tags__().target_tags.required:
            return KnowledgeTable(columns, None, counts), counts[:0]
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        if len(y) != len(counts):
            raise ValueError(f"X has {len(counts)} rows, but y has {len(y)}")
        labels, codes = np.unique(y, return_inverse=True)
        return KnowledgeTable(columns, Column(codes, tuple(range(len(labels)))), counts), labels


class RuleClassifier(ClassifierMixin, _OnTables):
    """Rough-set rules, in `rules_` and on the attributes in `reduct_`.

    scikit-learn needs a class for every row. So a row that `gr.classify` would leave unclassified
    gets the commonest class here; `regions` tells those rows apart.
    """

    def __init__(
        self,
        *,
        beta: float | None = None,
        min_support: int | None = None,
        method: str = "covering",
        max_rules: int | None = None,
        balance: bool = False,
        ensemble: bool = False,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        self.max_rules, self.balance, self.ensemble = max_rules, balance, ensemble
        self.beta, self.min_support, self.method, self.weights = beta, min_support, method, weights

    def fit(self, X: Any, y: Any) -> Self:
        options = {key: value for key, value in self.get_params().items() if key != "weights"}
        settings = Settings(**options)
        table, self.classes_ = self._table(X, y)
        self.class_prior_ = np.bincount(table.outcomes()) / len(table)
        self.reduct_: list[str] = []
        self.rules_: Rules | None = None
        try:
            self.reduct_, rules = induce(table, settings, weights=self.weights)
        except NoRuleError as error:
            warn(f"{error}. Every row gets the commonest class")
        else:
            self.rules_ = dressed(Rules, rules, names=tuple(map(str, self.classes_)))
        return self

    def _decide(self, data: Any) -> tuple[Array, Array]:
        """Each row's class shares, and its region."""
        columns = self._columns(data, reset=False)
        if (rules := self.rules_) is None:
            rows = len(next(iter(columns.values())))
            return np.tile(self.class_prior_, (rows, 1)), np.full(rows, "unclassified")
        classifier = Classifier(rules)
        outcome = classifier(classifier.bins(on_scales(columns, rules.scales)))
        counts = np.array([rule.counts for rule in rules]) + self.class_prior_
        # A possible rule may conclude a class that is not the largest among its rows.
        concluded = np.arange(len(rules)), [rule.concludes[0] for rule in rules]
        counts[concluded] = counts.max(axis=1) * (1 + 1e-9)
        shares = np.vstack([self.class_prior_, counts / counts.sum(axis=1, keepdims=True)])
        return shares[classifier.outcomes.rule[outcome]], classifier.outcomes.region_names[outcome]

    def predict(self, X: Any) -> Array:
        shares = self.predict_proba(X)
        return np.asarray(self.classes_[shares.argmax(axis=1)])

    def predict_proba(self, X: Any) -> Array:
        """The smoothed class shares among the training rows of the deciding rule."""
        return self._decide(X)[0]

    def regions(self, X: Any) -> Array:
        """`positive`, `boundary`, `partial` or `unclassified` for each row."""
        return self._decide(X)[1]


class ReductSelector(SelectorMixin, _OnTables):
    """Keeps the columns of a reduct. `significance_` is each column's fall in γ without it."""

    def __init__(self, *, weights: Mapping[str, float] | None = None) -> None:
        self.weights = weights

    def fit(self, X: Any, y: Any = None) -> Self:
        table, _ = self._table(X, y)
        found = reduce_attributes(table, bins={}, weights=self.weights or {})
        worth = {each.attribute: each.significance for each in found.worth}
        self.support_ = np.isin(table.attributes, found.reduct)
        self.significance_ = np.array([worth[name] for name in table.attributes])
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """A DataFrame stays one, so that its categories stay categories."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        mask = self._get_support_mask()
        return validate_data(self, X, reset=False, skip_check_array=True).loc[:, mask]


class Discretizer(OneToOneFeatureMixin, TransformerMixin, _OnTables):
    """Each value's bin or category as a number from 0, and NaN where it is missing or unseen.

    `scales_` has each column's `cuts` or `categories`. Bins are closed on the right.
    """

    UNSUPERVISED = ("equal_interval", "quantile", "natural_breaks")

    def __init__(self, *, method: str = "entropy", bins: int | None = None) -> None:
        self.method, self.bins = method, bins

    def fit(self, X: Any, y: Any = None) -> Self:
        choice = Bins(method=self.method, count=self.bins)
        table, _ = self._table(X, y)
        self.scales_ = {
            name: scale_of(
                table, name, None if c.categories is not None else resolve(choice, name, table)
            )
            for name, c in table.columns.items()
        }
        return self

    def transform(self, X: Any) -> Array:
        columns, coded = on_scales(self._columns(X, reset=False), self.scales_), []
        for name, scale in self.scales_.items():
            bins = scale.bins(columns[name])
            coded.append(
                np.where(bins < scale.size - 1 - isinstance(scale, CategoryScale), bins, np.nan)
            )
        return np.column_stack(coded)
