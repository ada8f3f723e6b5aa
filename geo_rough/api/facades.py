"""The engine's rules, models and results, with DataFrames, files and display added."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from ..core.predict.infer import Answer as EngineAnswer
from ..core.rules.compile import rule_base
from ..core.rules.format import rules_text
from ..core.rules.parse import read_sentences
from ..core.rules.rule import RuleSet
from ..names import find_name
from ..present.analysis_text import answer_data, answer_text
from ..present.listings import format_rules, rule_rows
from ..present.pages import assessment_html, rules_html
from ..present.summaries import printable
from ..workflow import Assessment as EngineAssessment
from ..workflow import Model as EngineModel
from ..workflow import save_model

Facade = TypeVar("Facade")

_SHOWN_RULES = 200
_ASSESSMENT_TABLES = ("classes", "confusion", "regions", "cf_bands", "zones", "sweep")


def as_facade(facade: type[Facade], value: Any, **changes: Any) -> Facade:
    """Return one of the engine's records as the subclass that users get, with any `changes`."""
    values = {member.name: getattr(value, member.name) for member in fields(value)}
    return facade(**values | changes)


@dataclass(frozen=True, repr=False)
class Rules(RuleSet):
    """A sequence of IF-THEN rules, in the order in which they are tried.

    Get one from `Model.rules` or `Rules.parse`. Printing it gives one sentence for each rule, and
    indexing it gives a `Rule`. `classify`, `why` and `infer` take it in place of a model.

    Attributes
    ----------
    rules : tuple of Rule
    classes : tuple
        The classes. A rule's `concludes`, `counts` and `totals` follow their order.
    scales : mapping
        The cuts or the categories of each attribute that the rules test.
    beta : float
        A rule is certain where its CF is at least 1 − β.
    row_name : str
        What was counted: "cell", "feature" or "row".
    names : tuple of str
        A name for each class, where the classes are codes.
    decider : str
        How the rules decide: by the first that matches, by a vote, or by dominance.
    reach : float
        Where no rule matches, nearby ones vote. Their weight falls by e over this distance.

    Examples
    --------
    >>> import geo_rough as gr
    >>> rules = gr.Rules.parse("IF slope > 9 THEN forest\\nIF road <= 150 THEN built")
    >>> rules
    1. IF slope > 9 THEN forest (CF 1.00)
    2. IF road ≤ 150 THEN built (CF 1.00)
    >>> len(rules), rules[0].cf
    (2, 1.0)
    """

    @staticmethod
    def parse(text: str) -> Rules:
        """Read rules that were written by hand.

        Parameters
        ----------
        text : str
            One rule to a line. Each has the CF that it states, or else 1.

        Returns
        -------
        Rules

        Examples
        --------
        >>> import geo_rough as gr
        >>> gr.Rules.parse("IF soil = peat AND slope < 2 THEN marsh (CF 0.9)")
        1. IF soil = peat AND slope < 2 THEN marsh (CF 0.90)
        """
        return rules_facade(rule_base(read_sentences(text)))

    def __repr__(self) -> str:
        return printable(rules_text(self))

    def _repr_html_(self) -> str:
        return rules_html(self, _SHOWN_RULES)

    def to_frame(self) -> Any:
        """Return the rules as a table.

        Returns
        -------
        DataFrame
            A row for each rule, with its conditions, its class and its measures.

        Examples
        --------
        >>> import geo_rough as gr
        >>> rules = gr.Rules.parse("IF slope > 9 THEN forest (CF 0.8)")
        >>> rules.to_frame()["cf"].tolist()
        [0.8]
        """
        import pandas

        return pandas.DataFrame(rule_rows(self))

    def format(self, form: str = "text", geometry: str = "polygon") -> str:
        """Return the rules as text for a reader or for another program.

        Parameters
        ----------
        form : {'text', 'inverse', 'csv', 'json', 'sql', 'qgis', 'qml'}, default 'text'
            "qgis" is an expression for the field calculator, and "qml" is a QGIS style whose
            legend is the rules.
        geometry : {'point', 'line', 'polygon'}, default 'polygon'
            That of the layer that a style is for.

        Returns
        -------
        str

        Examples
        --------
        >>> import geo_rough as gr
        >>> print(gr.Rules.parse("IF slope > 9 THEN forest").format("sql"))
        CASE
          WHEN "slope" > 9 THEN 'forest'
        END
        """
        return format_rules(self, form, geometry)


@dataclass(frozen=True, repr=False)
class Model(EngineModel):
    """Rules, with all that is needed to measure their attributes on other data.

    Get one from `fit`, `load` or `recount`, and use it in `classify`, `why`, `infer` and `assess`.
    `model.summary()` gives a few lines on how it was trained.

    Attributes
    ----------
    target : str
        What the rules decide.
    attributes : tuple of Attribute
        The definition of every attribute of training.
    reduct : list of str
        The names of the attributes that the rules may use.
    rules : Rules
    sources : mapping
        Where the data of each source was, by its name. `classify` takes new data by these names.
    record : Record
        The number of training `rows`, the `accuracy` on them, and what was `dropped` or `left_out`.
    grid : Grid or None
        The grid of training, where it is not that of the first raster.
    labels : Labels or None
        Where the classes of training came from, for `recount`.
    class_dtype : pandas.CategoricalDtype or None
        That of the target, where it was an ordered Categorical. A classified frame's `gr_class`
        gets it. A model's file keeps the order of the classes, but not this dtype.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"height": [3, 4, 17, 22], "cover": ["low"] * 2 + ["wood"] * 2})
    >>> model = gr.fit(plots, "cover")
    >>> model
    Model('cover', 2 rules on height)
    >>> model.reduct, model.record.rows
    (['height'], 4)
    """

    rules: Rules
    class_dtype: Any = field(default=None, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which `load`, the command and the QGIS plugin read.

        The file cannot hold data that was in memory. Give that again in `sources` when you use it.

        Parameters
        ----------
        path : path
            A .json file.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import tempfile
        >>> model = gr.fit("sample_layers/parcels.gpkg", "land_use", [gr.Area()])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/model.json")
        ...     gr.load(f"{folder}/model.json").reduct
        ['area']
        """
        save_model(self, path)


def rules_facade(rules: RuleSet) -> Rules:
    """Return one of the engine's rule sets as users get it, with rules that print their class."""
    if isinstance(rules, Rules):
        return rules
    named = tuple(replace(rule, class_names=rules.legend.titles) for rule in rules)
    return as_facade(Rules, rules, rules=named)


def model_facade(model: EngineModel, class_dtype: Any = None) -> Model:
    """Return one of the engine's models as users get it."""
    return as_facade(Model, model, rules=rules_facade(model.rules), class_dtype=class_dtype)


@dataclass(frozen=True, repr=False)
class Assessment(EngineAssessment):
    """How well a model or a map agrees with known classes. `assess` gives it.

    Printing it gives the whole account. Shares run from 0 to 1, and None means undefined.

    Attributes
    ----------
    method : str
        How the rows were held out, or what they were checked against.
    rows : int
        The number of rows that were checked.
    overall_accuracy : float
        The share of them that is right.
    balanced_accuracy, f1 : float
        The means over the classes of the producer's accuracy and of F1.
    kappa : float or None
        Cohen's kappa.
    baseline : float
        The accuracy of always naming the commonest class.
    unclassified : float
        The share of the rows that got no class.
    classes, regions, cf_bands : list of dict
        The measures of each class, of each region, and of each range of CF. See `to_frame`.
    confusion : dict
        The names of the `reference` and the `map` classes, and the `counts`.
    mean_rank_error : float or None
        With ordered classes, how many classes a prediction is off on average.
    event : str or None
        The class that `auc`, `roc` and `zones` are of.
    auc : float or None
        The area under the ROC curve.
    roc : list
        Points on that curve.
    zones : list of dict
        Each zone's share of the events and of the map.
    area_adjusted : dict or None
        Estimates of accuracy and area, for a probability sample.
    sweep : list of dict
        The accuracy and the number of rules of other settings, if they were asked for.
    predictions : Predictions or None
        The class that each row has, and the one that it was given.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"height": [3, 4, 17, 22] * 5})
    >>> plots["cover"] = ["low", "low", "wood", "wood"] * 5
    >>> assessment = gr.assess(plots, "cover")
    >>> assessment.overall_accuracy, assessment.baseline
    (1.0, 0.5)
    """

    def _repr_html_(self) -> str:
        return assessment_html(self.to_dict())

    def to_frame(self, table: str = "classes") -> Any:
        """Return one of the assessment's tables.

        Parameters
        ----------
        table : {'classes', 'confusion', 'regions', 'cf_bands', 'zones', 'sweep'}, default 'classes'
            The confusion matrix has the reference down and the map across.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas
        >>> plots = pandas.DataFrame({"height": [3, 4, 17, 22] * 5})
        >>> plots["cover"] = ["low", "low", "wood", "wood"] * 5
        >>> gr.assess(plots, "cover").to_frame("confusion").loc["wood"].to_dict()
        {'low': 0, 'wood': 10, 'unclassified': 0}
        """
        import pandas

        table = find_name(table, _ASSESSMENT_TABLES, "table", "an assessment")
        if table != "confusion":
            return pandas.DataFrame(getattr(self, table))
        reference = pandas.Index(self.confusion["reference"], name="reference")
        mapped = pandas.Index(self.confusion["map"], name="map")
        return pandas.DataFrame(self.confusion["counts"], index=reference, columns=mapped)


@dataclass(frozen=True, repr=False)
class Answer(EngineAnswer):
    """The decision that some facts lead to. `infer` and `Reasoner` give it.

    Its `uncertain` is true where no rule matches in full.

    Attributes
    ----------
    decision : str, int or None
        The class, or None where no rule has anything to say.
    rule : Rule or None
        The rule that decided.
    cf : float or None
        The rule's certainty factor, where it matches in full.
    region : {'positive', 'boundary', 'partial', 'unclassified'}
        Whether the rule is certain, possible or only the closest.
    met, failed, unknown : tuple of Interval or OneOf
        The rule's conditions, by what the facts say of them.
    measure_next : tuple of str
        The unknown attributes that could confirm or change the decision, the most useful first.
    rules : Rules
        All the rules that were searched.

    Examples
    --------
    >>> import geo_rough as gr
    >>> rules = gr.Rules.parse("IF soil = peat AND slope < 2 THEN marsh")
    >>> answer = gr.infer(rules, {"soil": "peat"})
    >>> answer.decision, answer.uncertain, answer.measure_next
    ('marsh', True, ('slope',))
    """

    rules: RuleSet = field(kw_only=True)

    def __repr__(self) -> str:
        return printable(answer_text(self, self.rules))

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as plain data.

        Returns
        -------
        dict
            It is ready for JSON, with the rule and its conditions as text.

        Examples
        --------
        >>> import geo_rough as gr
        >>> rules = gr.Rules.parse("IF soil = peat AND slope < 2 THEN marsh")
        >>> gr.infer(rules, {"soil": "peat"}).to_dict()["unknown"]
        ['slope < 2']
        """
        return answer_data(self, self.rules)
