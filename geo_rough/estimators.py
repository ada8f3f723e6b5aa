"""scikit-learn estimators. They take DataFrames with categorical columns and missing values."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils import assert_all_finite
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("the estimators need scikit-learn 1.6: install geo-rough[sklearn]") from error

from .adapters.vector.arrow import from_series, to_column
from .api.facades import Rules, rules_facade
from .core.arrays import Array
from .core.binning.methods import Bins, resolve
from .core.column import Category, Column
from .core.learn.binned import Task
from .core.learn.importance import weigh_attributes
from .core.learn.induce import induce
from .core.learn.settings import Settings
from .core.predict.classifier import Classifier
from .core.predict.first_match import NO_CLASS
from .core.predict.score import NO_SCORE
from .core.rough.table import KnowledgeTable
from .core.rules.rule import RuleSet
from .core.rules.scales import scale_of
from .errors import InputError, NoRuleError, warn
from .workflow import on_scales

_MAX_WEIGHTED_ROWS = 20_000_000
"""The learner draws from one object for each unit of weight, so their number is limited."""
_LEAD = 1e-6
"""How far the predicted class's probability is put above those that it would tie with."""


class _OnTables(BaseEstimator):
    """Reads scikit-learn's `X` and `y` as a knowledge table."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """Return a DataFrame as it is, and anything else as an array of floats."""
        if isinstance(X, pd.DataFrame) and X.size:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        floats = [np.float64, np.float32]
        return validate_data(self, X, reset=reset, dtype=floats, ensure_all_finite="allow-nan")

    def _columns(self, data: Any) -> dict[str, Column]:
        """Return validated data by name. Text, booleans and pandas categoricals are categories."""
        if isinstance(data, pd.DataFrame):
            columns = [to_column(from_series(series)) for _, series in data.items()]
        else:
            columns = [Column(np.ascontiguousarray(values)) for values in data.T]
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(len(columns))])
        return dict(zip(names, columns, strict=True))

    def _new_columns(self, X: Any) -> dict[str, Column]:
        """Return the columns of the rows that a fitted estimator is to work on."""
        check_is_fitted(self)
        return self._columns(self._validated(X, reset=False))

    def _labels(self, y: Any, row_count: int) -> Array:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        labels: Array = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        if len(labels) != row_count:
            raise ValueError(f"X has {row_count} rows, but y has {len(labels)}")
        return labels

    def _table(self, X: Any, y: Any) -> KnowledgeTable:
        """Return a table in which each row counts once. It has a decision if one is required."""
        data = self._validated(X, reset=True)
        decision = None
        if self.__sklearn_tags__().target_tags.required:
            classes, codes = np.unique(self._labels(y, len(data)), return_inverse=True)
            decision = Column(codes, tuple(range(len(classes))))
        return KnowledgeTable(self._columns(data), decision, np.ones(len(data), np.int64))


class RuleClassifier(ClassifierMixin, _OnTables):
    """A classifier that learns readable IF-THEN rules, by rough sets.

    It learns as `geo_rough.fit` does. But scikit-learn needs a class for every row, so a row that
    `geo_rough.classify` would leave unclassified gets the commonest class here. `regions` tells
    those rows apart.

    Parameters
    ----------
    beta : float, optional
        The admissible error, from 0 up to 0.5. A rule that is right at least 1 - β of the time
        counts as certain. By default it is 0.05, and 0 for the textbook methods.
    min_support : int, optional
        The fewest rows that a rule must be right about.
    method : {"weighted", "covering", "wang_bian", "lem2", "granules"}, default "weighted"
        How rules are found. Weighted rules vote, and in a covering list one rule decides. The
        others are for reproducing a study.
    rules : {"both", "certain", "possible"}, default "both"
        Which rules to keep.
    max_rules : int, optional
        The most rules to keep.
    balance : bool, default False
        Whether every class weighs the same, however rare.
    ensemble : bool, default False
        Whether to learn thousands of rules. That is more accurate, but too many to read.
    gain, cost : str or sequence of str, optional
        Columns of which more is better, and worse. For categories add their order, as in
        ``"soil=poor,fair,good"``. With any, the classes are ordered: as in `y` if that is an
        ordered pandas categorical, and otherwise as they sort.
    tolerance : float, optional
        The held-out quality that the reduct may give up for fewer columns. By default it is
        0.003 to 0.02, by their number. The textbook methods go by the dependency γ, and give up
        none by default.
    seed : int, default 0
        Another seed draws other folds and samples, and so gives another model.
    weights : mapping of str to float, optional
        Prior weights of columns, 1 by default. A heavier column is preferred in the reduct.

    Attributes
    ----------
    rules_ : geo_rough.Rules or None
        The rules, which `geo_rough.classify` can apply. It is None if no rule could be learned.
    reduct_ : list of str
        The columns that are kept.
    classes_ : numpy.ndarray of shape (n_classes,)
        The labels of the classes, sorted.
    class_prior_ : numpy.ndarray of shape (n_classes,)
        Each class's share of the training rows, by their weights.
    feature_importances_ : numpy.ndarray of shape (n_features,)
        Each column's share of the rules' support. A rule's support, times its weight, is divided
        equally among the columns that it tests. A column that no rule tests has 0. They add up
        to 1, unless there is no rule.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : numpy.ndarray of shape (n_features,)
        Their names, if `X` had any. Otherwise the rules call them x0, x1 and so on.

    Examples
    --------
    >>> import pandas
    >>> from geo_rough.estimators import RuleClassifier
    >>> X = pandas.DataFrame({"slope": [1.5, 8.5] * 20, "soil": ["clay"] * 20 + ["sand"] * 20})
    >>> classifier = RuleClassifier().fit(X, ["crop", "wood"] * 20)
    >>> len(classifier.rules_)
    2
    >>> classifier.predict(pandas.DataFrame({"slope": [12.0], "soil": ["clay"]})).tolist()
    ['wood']
    >>> classifier.feature_importances_.tolist()
    [1.0, 0.0]
    """

    def __init__(
        self,
        *,
        beta: float | None = None,
        min_support: int | None = None,
        method: str = "weighted",
        rules: str = "both",
        max_rules: int | None = None,
        balance: bool = False,
        ensemble: bool = False,
        gain: str | Sequence[str] = (),
        cost: str | Sequence[str] = (),
        tolerance: float | None = None,
        seed: int = 0,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        self.beta = beta
        self.min_support = min_support
        self.method = method
        self.rules = rules
        self.max_rules = max_rules
        self.balance = balance
        self.ensemble = ensemble
        self.gain = gain
        self.cost = cost
        self.tolerance = tolerance
        self.seed = seed
        self.weights = weights

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn rules from labelled rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A DataFrame's text, booleans and categoricals are categories, and all else
            is a quantity. Values may be missing.
        y : array-like of shape (n_samples,)
            The class of each row.
        sample_weight : array-like of shape (n_samples,), optional
            How much each row counts. A row of weight 0 is left out. Rules count rows, so whole
            numbers are taken as counts: a row of weight 3 adds 3 to a rule's support. If any
            weight is fractional, all are scaled to a mean of 1 and rounded to counts, with each
            remainder carried to the next row of the class. Of rows that then weigh 0.25, one in
            four is kept.

        Returns
        -------
        RuleClassifier
            This estimator, fitted.
        """
        options = self.get_params()
        del options["weights"]
        settings = Settings(**options)

        data = self._validated(X, reset=True)
        labels = self._labels(y, len(data))
        counts = _counts(sample_weight, labels)
        kept = counts > 0
        columns = self._columns(data if kept.all() else data[kept])
        counts = counts[kept]
        self.classes_, codes = np.unique(labels[kept], return_inverse=True)
        self.class_prior_ = np.bincount(codes, counts) / counts.sum()

        # For each class of the rules, this is its position in `classes_`.
        self._class_order = np.arange(len(self.classes_))
        if settings.criteria and _is_ordered(y):
            self._class_order = np.argsort(y.dtype.categories.get_indexer(self.classes_))
        classes, names = _as_categories(self.classes_[self._class_order])
        decision = Column(np.argsort(self._class_order)[codes], classes)

        self.reduct_: list[str] = []
        self.rules_: Rules | None = None
        table = KnowledgeTable(columns, decision, counts)
        try:
            learned = induce(table, Task(settings, priors=self.weights or {}))
        except NoRuleError as error:
            warn(f"{error}. Every row gets the commonest class")
            self.feature_importances_ = np.zeros(len(columns))
        else:
            self.reduct_ = learned.reduct
            self.rules_ = rules_facade(replace(learned.rules, names=names))
            self.feature_importances_ = _shares_of_support(learned.rules, list(columns))
        return self

    def predict(self, X: Any) -> Array:
        """Return the class of each row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        columns = self._new_columns(X)
        positions = np.full(_row_count(columns), self.class_prior_.argmax())
        if self.rules_ is not None:
            codes = Classifier(self.rules_).predict(on_scales(columns, self.rules_.scales))
            classified = codes != NO_CLASS
            positions[classified] = self._class_order[codes[classified]]
        return np.asarray(self.classes_[positions])

    def predict_proba(self, X: Any) -> Array:
        """Return the probability of each class, for each row.

        These are the scores that `geo_rough.classify` gives: a class's share of the vote, mixed
        with its share among the rules nearby. Classes that score at least as high
        as the predicted one are levelled with it, and it is put just ahead, so that the largest
        probability is always that of `predict`. A row that the rules leave unclassified gets
        `class_prior_`.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray of shape (n_samples, n_classes)
            Probabilities in the order of `classes_`. Each row adds up to 1.
        """
        columns = self._new_columns(X)
        probabilities = np.tile(self.class_prior_, (_row_count(columns), 1))
        if self.rules_ is None:
            return probabilities
        classifier = Classifier(self.rules_)
        bins = classifier.bins(on_scales(columns, self.rules_.scales))
        codes = classifier.outcomes.classes[classifier(bins)]
        by_class = [classifier.scorer(code)(bins) for code in np.argsort(self._class_order)]
        scores = np.column_stack(by_class)
        scored = (scores != NO_SCORE).all(axis=1)
        classified = codes != NO_CLASS

        rows = classified & scored
        probabilities[rows] = scores[rows] / scores[rows].sum(axis=1, keepdims=True)
        predicted = self._class_order[codes[classified]]
        probabilities[classified] = _led_by(predicted, probabilities[classified])
        return probabilities

    def regions(self, X: Any) -> Array:
        """Return how each row gets its class.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray of shape (n_samples,)
            "positive" where a certain rule decides, "boundary" where the rule is less sure or
            rules disagree, "partial" where none matches and the closest decides, and otherwise
            "unclassified".
        """
        columns = self._new_columns(X)
        if self.rules_ is None:
            return np.full(_row_count(columns), "unclassified")
        classifier = Classifier(self.rules_)
        outcome = classifier.decide(on_scales(columns, self.rules_.scales))
        return np.asarray(classifier.outcomes.region_names[outcome])


class ReductSelector(SelectorMixin, _OnTables):
    """A feature selector that keeps the columns of a reduct.

    A reduct tells the classes apart about as well as all the columns do. This is the one that
    `RuleClassifier` has by default.

    Parameters
    ----------
    tolerance : float, optional
        The held-out quality that the reduct may give up for fewer columns. By default it is
        0.003 to 0.02, by their number.
    weights : mapping of str to float, optional
        Prior weights of columns, 1 by default. A heavier column is preferred.

    Attributes
    ----------
    support_ : numpy.ndarray of shape (n_features,)
        Whether each column is kept.
    significance_ : numpy.ndarray of shape (n_features,)
        The fall in the reduct's dependency γ without each column. It is 0 for those not kept.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : numpy.ndarray of shape (n_features,)
        Their names, if `X` had any.

    Examples
    --------
    >>> import pandas
    >>> from geo_rough.estimators import ReductSelector
    >>> X = pandas.DataFrame({"slope": [1.5, 8.5] * 20, "soil": ["clay"] * 20 + ["sand"] * 20})
    >>> selector = ReductSelector().fit(X, ["crop", "wood"] * 20)
    >>> list(selector.transform(X))
    ['slope']
    >>> selector.significance_.tolist()
    [1.0, 0.0]
    """

    def __init__(
        self, *, tolerance: float | None = None, weights: Mapping[str, float] | None = None
    ) -> None:
        self.tolerance = tolerance
        self.weights = weights

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find a reduct.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `RuleClassifier.fit`.
        y : array-like of shape (n_samples,)
            The class of each row. It is required.

        Returns
        -------
        ReductSelector
            This estimator, fitted.
        """
        table = self._table(X, y)
        task = Task(Settings(tolerance=self.tolerance), priors=self.weights or {})
        reduct = []
        with suppress(NoRuleError):
            reduct = induce(table, task).reduct
        reduction = weigh_attributes(table, reduct, None, task)
        significance = {worth.attribute: worth.significance for worth in reduction.worth}
        self.support_ = np.isin(table.attributes, reduction.reduct)
        self.significance_ = np.array([significance[name] for name in table.attributes])
        return self

    def transform(self, X: Any) -> Any:
        """Return the columns of the reduct.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` had.

        Returns
        -------
        DataFrame or numpy.ndarray
            A DataFrame stays one, so that its categories stay categories.
        """
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        mask = self._get_support_mask()
        return validate_data(self, X, reset=False, skip_check_array=True).loc[:, mask]

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_


class Discretizer(OneToOneFeatureMixin, TransformerMixin, _OnTables):
    """A transformer that gives each value the number of its bin or its category.

    Bins are closed on the right: the cuts c1 < c2 give (-inf, c1], (c1, c2] and (c2, inf).

    Parameters
    ----------
    method : str, default "entropy"
        How quantities are cut: any method of `geo_rough.Bins`. "equal_interval", "quantile" and
        "natural_breaks" need no classes.
    bins : int, optional
        The number of bins for each quantity. By default the method chooses it.

    Attributes
    ----------
    scales_ : dict
        Each column's scale, by name. It has the column's `cuts`, or its `categories`.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : numpy.ndarray of shape (n_features,)
        Their names, if `X` had any. Otherwise they are called x0, x1 and so on.

    Examples
    --------
    >>> from geo_rough.estimators import Discretizer
    >>> discretizer = Discretizer(method="equal_interval", bins=2).fit([[0], [3], [10]])
    >>> discretizer.scales_["x0"].cuts
    (5.0,)
    >>> discretizer.transform([[5], [6], [float("nan")]]).tolist()
    [[0.0], [1.0], [nan]]
    """

    UNSUPERVISED = ("equal_interval", "quantile", "natural_breaks")

    def __init__(self, *, method: str = "entropy", bins: int | None = None) -> None:
        self.method = method
        self.bins = bins

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method not in self.UNSUPERVISED
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the cuts of each quantity, and note the categories of each other column.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows, as for `RuleClassifier.fit`.
        y : array-like of shape (n_samples,), optional
            The class of each row, if the method needs it.

        Returns
        -------
        Discretizer
            This estimator, fitted.
        """
        choice = Bins(method=self.method, count=self.bins)
        table = self._table(X, y)
        scales = {}
        for name, column in table.columns.items():
            bins = resolve(choice, name, table) if column.categories is None else None
            scales[name] = scale_of(table, name, bins)
        self.scales_ = scales
        return self

    def transform(self, X: Any) -> Array:
        """Return the number of each value's bin or category.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray of shape (n_samples, n_features)
            Numbers from 0, with NaN for a missing value or a category that `fit` did not see.
        """
        columns = on_scales(self._new_columns(X), self.scales_)
        numbers = []
        for name, scale in self.scales_.items():
            bins = scale.bins(columns[name])
            numbers.append(np.where(bins < scale.known_bins, bins, np.nan))
        return np.column_stack(numbers)


def _row_count(columns: Mapping[str, Column]) -> int:
    return len(next(iter(columns.values())))


def _is_ordered(y: Any) -> bool:
    dtype = getattr(y, "dtype", None)
    return isinstance(dtype, pd.CategoricalDtype) and bool(dtype.ordered)


def _counts(sample_weight: Any, labels: Array) -> Array:
    """Return how many objects each row stands for. `RuleClassifier.fit` says how."""
    if sample_weight is None:
        return np.ones(len(labels), np.int64)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != labels.shape:
        raise InputError(
            f"sample_weight needs one weight for each of {len(labels)} rows, "
            f"but has the shape {weights.shape}"
        )
    if (weights < 0).any():
        raise InputError("sample_weight has a negative weight; give 0 to leave a row out")
    if not weights.any():
        raise InputError("every weight in sample_weight is zero, which leaves no row")
    if (weights % 1).any():
        return _rounded(weights / weights[weights > 0].mean(), labels)
    if weights.sum() > max(_MAX_WEIGHTED_ROWS, len(weights)):
        raise InputError(
            f"whole weights count rows, and these add up to more than {_MAX_WEIGHTED_ROWS:,}; "
            "divide sample_weight by its mean"
        )
    return np.asarray(weights, np.int64)


def _rounded(weights: Array, labels: Array) -> Array:
    """Return weights as whole numbers that keep each class's total, and at least one row of it."""
    counts = np.zeros(len(weights), np.int64)
    for label in np.unique(labels[weights > 0]):
        rows = np.flatnonzero(labels == label)
        running_total = np.rint(np.cumsum(weights[rows]))
        counts[rows] = np.diff(running_total, prepend=0)
        if not running_total[-1]:
            counts[rows[weights[rows].argmax()]] = 1
    return counts


def _as_categories(labels: Array) -> tuple[tuple[Category, ...], tuple[str, ...]]:
    """Return the classes that rules conclude, and their names.

    Text, whole numbers and booleans stand for themselves. Other labels are numbered and named.
    """
    values = labels.tolist()
    if all(isinstance(value, str | int) for value in values):
        return tuple(values), ()
    return tuple(range(len(labels))), tuple(map(str, labels))


def _shares_of_support(rules: RuleSet, attributes: list[str]) -> Array:
    """Return each attribute's share of the rules' support, times their weight."""
    support = dict.fromkeys(attributes, 0.0)
    for rule in rules:
        for condition in rule.conditions:
            names = rules.scales[condition.attribute].pair or (condition.attribute,)
            for name in names:
                support[name] += rule.hundredths * rule.support / len(rule.conditions) / len(names)
    shares = np.array(list(support.values()))
    return np.asarray(shares / (shares.sum() or 1))


def _led_by(predicted: Array, probabilities: Array) -> Array:
    """Return probabilities in which each row's predicted class is the largest.

    The classes that are at least as likely share their total equally with it.
    """
    rows = np.arange(len(predicted))
    leaders = probabilities >= probabilities[rows, predicted][:, None]
    level = np.mean(probabilities, axis=1, where=leaders, keepdims=True)
    levelled = np.where(leaders, level, probabilities)
    tied = leaders.sum(axis=1) > 1
    levelled[rows[tied], predicted[tied]] += _LEAD
    return np.asarray(levelled / levelled.sum(axis=1, keepdims=True))
