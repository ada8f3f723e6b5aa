"""A fitted model: its rules, what their attributes mean, and where the data was."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.classes import Classes
from ...core.learn.selection import Selection
from ...core.rules.differences import MEANING
from ...core.rules.rule import RuleSet
from ...names import counted, listing
from ...paths import files_in
from ...present.selection_text import selection_lines
from ...present.summaries import summary_text
from ...spatial.grid import Grid
from ...spatial.kinds import Attribute
from ...spelling import option_name
from ..table.presence import Presence

_WITHOUT_REDUCT = ("lem2", "granules")
"""The methods that learn from all the attributes, unless they are given a tolerance."""
_LISTED_NAMES = 80


@dataclass(frozen=True)
class Source:
    """Some data that a model's attributes read, as it was in training."""

    reference: object
    """Where the data is. It is None if the data was in memory when the model was saved."""
    bands: tuple[str, ...] = ()
    """A raster's band names, empty ones included. A vector layer has none."""
    classes: Classes | None = None
    """The classes of a class map, by whose names another date's map is read."""
    bad_bands: tuple[int, ...] = ()
    """The positions, from 1, of the bands that the file listed as bad."""


@dataclass(frozen=True)
class Record:
    """What happened when a model was trained.

    Attributes
    ----------
    rows : int
        The number of rows that it was trained on.
    accuracy : float or None
        The share of those rows that it classifies rightly, which is higher than on new ones.
        It is None for rules that were written by hand.
    left_out : dict of str to str
        The reason for leaving out each field or band that was not learned from.
    dropped : dict of str to int
        The number of rows that were left out, by reason.
    blank_share : float or None
        The share of the grid where a raster that the rules use is nodata. It is None if the rows
        were not cells, or if no raster can blank the map.
    method : str
        The method of learning, or "written" or "edited" for rules that a person gave.
    balance : bool
        Whether every class weighed the same.
    selection : Selection or None
        How the reduct and the number of rules were chosen, and why each attribute was dropped.

    Examples
    --------
    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> plots = pd.DataFrame({"height": [2, 5, 3, 24, 30, 21, 9]})
    >>> plots["cover"] = ["grass", "grass", "grass", "forest", "forest", "forest", None]
    >>> record = gr.fit(plots, "cover").record
    >>> record.rows, record.accuracy
    (6, 1.0)
    >>> record.dropped
    {'rows with no label': 1}
    """

    rows: int
    accuracy: float | None
    left_out: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    blank_share: float | None = None
    method: str = "covering"
    balance: bool = False
    selection: Selection | None = None


@dataclass(frozen=True)
class Labels:
    """Where the classes of training came from, so that its table can be built again."""

    reference: object
    fields: tuple[str, ...]
    names: str | None
    mask: object
    masked: bool
    """Whether there was a mask. One that was in memory is lost when the model is saved."""
    sample: int
    presence: Presence | None = None


@dataclass(frozen=True, repr=False)
class Model:
    """Rules, with all that is needed to measure their attributes on other data.

    Attributes
    ----------
    target : str
        The name of the decision.
    attributes : tuple of Attribute
        Every attribute of training, with each raster as its bands. Sources go by name.
    reduct : list of str
        The names of the attributes that are kept.
    rules : Rules
        The rules.
    sources : mapping of str to Source
        The data that the attributes read, by name.
    record : Record
        What happened in training.
    grid : Grid or None
        The grid of training, where it is not simply that of the first raster source.
    labels : Labels or None
        Where the training data is, so that edited rules can be counted on it.

    Examples
    --------
    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> plots = pd.DataFrame({"height": [2, 5, 3, 24, 30, 21], "soil": ["clay", "sand"] * 3})
    >>> plots["cover"] = ["grass", "grass", "grass", "forest", "forest", "forest"]
    >>> model = gr.fit(plots, "cover")
    >>> model
    Model('cover', 2 rules on height)
    >>> model.names, model.reduct
    (['height', 'soil'], ['height'])
    >>> gr.classify(model, pd.DataFrame({"height": [4, 27]})).gr_class.tolist()
    ['grass', 'forest']
    """

    target: str
    attributes: tuple[Attribute, ...]
    reduct: list[str]
    rules: RuleSet
    sources: Mapping[str, Source]
    record: Record
    grid: Grid | None = None
    labels: Labels | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        rules = counted(len(self.rules), "rule")
        return f"Model({self.target!r}, {rules} on {listing(self.reduct)})"

    @property
    def names(self) -> list[str]:
        """The names of all the attributes."""
        return [attribute.name for attribute in self.attributes]

    @property
    def used(self) -> list[Attribute]:
        """The attributes that some rule tests."""
        return [attribute for attribute in self.attributes if attribute.name in self.rules.inputs]

    @property
    def rasters(self) -> list[str]:
        """The names of the sources that are rasters."""
        return [name for name, source in self.sources.items() if source.bands]

    @property
    def only_raster(self) -> list[str]:
        """The names of the model's one raster, which several attributes may read, or none."""
        references = [self.sources[name].reference for name in self.rasters]
        are_one = all(_is_same_data(references[0], other) for other in references[1:])
        return self.rasters if are_one else []

    @property
    def references(self) -> list[object]:
        """All the data that it was trained on."""
        references = [source.reference for source in self.sources.values()]
        if self.labels:
            references += [self.labels.reference, self.labels.mask]
        return references

    def summary(self) -> str:
        """Describe what the model was trained on, and how well it fits that.

        Returns
        -------
        str
            A few lines of text.

        Examples
        --------
        >>> import pandas as pd
        >>> import geo_rough as gr
        >>> plots = pd.DataFrame({"height": [2, 5, 3, 24, 30, 21]})
        >>> plots["cover"] = ["grass", "grass", "grass", "forest", "forest", "forest"]
        >>> print(gr.fit(plots, "cover").summary())
        Trained on: 6 rows
        Classes:    forest (3), grass (3)
        Attributes: height
        Reduct:     height
        Rules:      2, right on 100.0% of the training rows
        """
        return summary_text(self.summary_lines())

    def summary_lines(self) -> dict[str, str]:
        """Return the lines of `summary`, by heading.

        Returns
        -------
        dict of str to str
            The text under each heading. It is empty where there is nothing to say.

        Examples
        --------
        >>> import pandas as pd
        >>> import geo_rough as gr
        >>> plots = pd.DataFrame({"height": [2, 5, 3, 24, 30, 21]})
        >>> plots["cover"] = ["grass", "grass", "grass", "forest", "forest", "forest"]
        >>> gr.fit(plots, "cover").summary_lines()["Classes"]
        'forest (3), grass (3)'
        """
        record = self.record
        rules = self.rules
        if record.accuracy is None:
            written = f"{len(rules):,}, written by hand"
            return {"Classes": listing(rules.class_names), "Rules": written}
        totals = zip(rules.class_names, rules[0].totals, strict=True)
        is_unreduced = record.method in _WITHOUT_REDUCT and self.reduct == self.names
        reduct = "" if is_unreduced else listing(self.reduct, _LISTED_NAMES)
        accuracy = f"right on {record.accuracy:.1%} of the training {rules.row_name}s"
        nodata = ""
        if record.blank_share:
            cure = f"{option_name('fill_gaps')} classifies what it can"
            nodata = f"blanks {record.blank_share:.1%} of the map; {cure}"
        return {
            "Trained on": counted(record.rows, rules.row_name),
            "Classes": listing(f"{name} ({total:,})" for name, total in totals),
            "Attributes": listing(self.names, _LISTED_NAMES),
            "Left out": listing(f"{name} ({reason})" for name, reason in record.left_out.items()),
            "Reduct": reduct,
            **(selection_lines(record.selection, self.reduct) if record.selection else {}),
            "Rules": f"{len(rules):,}, {accuracy}",
            "In rules": MEANING if any(scale.pair for scale in rules.scales.values()) else "",
            "Nodata": nodata,
        }


def _is_same_data(one: object, other: object) -> bool:
    """Return whether two references are the same files, or the same object in memory."""
    if files_in(one):
        return files_in(one) == files_in(other)
    return one is not None and one is other
