"""A fitted model: its rules, what their attributes mean, and where the data was."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.classes import Classes
from ...core.rules.rule import RuleSet
from ...names import counted, listing
from ...present.summaries import summary_text
from ...spatial.grid import Grid
from ...spatial.kinds import Attribute
from ...spelling import option_name
from ..table.presence import Presence


@dataclass(frozen=True)
class Source:
    reference: object
    """None where the data was in memory when the model was saved."""
    bands: tuple[str, ...] = ()
    """A raster's band names, empty ones included. A vector layer has none."""
    classes: Classes | None = None
    """Of a class map, by whose names another date's map is read."""
    bad_bands: tuple[int, ...] = ()
    """The positions, from 1, of the bands that the file listed as bad."""


@dataclass(frozen=True)
class Record:
    """What happened in training."""

    rows: int
    accuracy: float | None
    """On the training rows, and so higher than on new ones."""
    left_out: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    blank_share: float | None = None
    """The share of the grid where a raster that the rules use is nodata."""
    method: str = "covering"


@dataclass(frozen=True)
class Labels:
    """Where the classes of training came from, so that its table can be built again."""

    reference: object
    fields: tuple[str, ...]
    names: str | None
    mask: object
    masked: bool
    sample: int
    presence: Presence | None = None


@dataclass(frozen=True, repr=False)
class Model:
    target: str
    attributes: tuple[Attribute, ...]
    reduct: list[str]
    rules: RuleSet
    sources: Mapping[str, Source]
    record: Record
    grid: Grid | None = None
    """The grid of training, where it is not simply that of the first raster source."""
    labels: Labels | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return (
            f"Model({self.target!r}, {counted(len(self.rules), 'rule')} on {listing(self.reduct)})"
        )

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def rasters(self) -> list[str]:
        return [name for name, source in self.sources.items() if source.bands]

    @property
    def references(self) -> list[object]:
        """All the data that it was trained on."""
        sources = [source.reference for source in self.sources.values()]
        return [*sources, self.labels.reference, self.labels.mask] if self.labels else sources

    @property
    def only_raster(self) -> list[str]:
        """The names of the model's one raster, which several attributes may read, or none."""
        references = [self.sources[name].reference for name in self.rasters]
        same = all(each is not None and each == references[0] for each in references[1:])
        return self.rasters if same else []

    @property
    def used(self) -> list[Attribute]:
        """The attributes that some rule tests."""
        return [attribute for attribute in self.attributes if attribute.name in self.rules.scales]

    def summary(self) -> str:
        return summary_text(self.summary_lines())

    def summary_lines(self) -> dict[str, str]:
        record, rules = self.record, self.rules
        if record.accuracy is None:
            written = f"{len(rules):,}, written by hand"
            return {"Classes": listing(rules.class_names), "Rules": written}
        totals = zip(rules.class_names, rules[0].totals, strict=True)
        return {
            "Trained on": counted(record.rows, rules.row_name),
            "Classes": listing(f"{name} ({total:,})" for name, total in totals),
            "Attributes": listing(self.names, 80),
            "Left out": listing(f"{name} ({reason})" for name, reason in record.left_out.items()),
            "Reduct": listing(self.reduct, 80) * (record.method not in ("lem2", "granules")),
            "Rules": f"{len(rules):,}, right on {record.accuracy:.1%} "
            f"of the training {rules.row_name}s",
            "Nodata": f"blanks {record.blank_share:.1%} of the map; "
            f"{option_name('fill_gaps')} classifies what it can"
            if record.blank_share
            else "",
        }
