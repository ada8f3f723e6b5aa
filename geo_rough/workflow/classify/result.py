"""What classifying gives: a decision for each row, and a summary of them all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...core.arrays import Array, look_up
from ...core.binning.methods import Bins
from ...names import counted, listing
from ...present.pictures import Picture
from ...present.summaries import summary_text
from ..output.contents import CONTENTS, MapStyle
from ..output.layers import LayerCopy


@dataclass(frozen=True, eq=False)
class Decisions:
    """The outcome of each row or cell, and its whole-number score if one was asked for."""

    outcome: Array
    score: Array | None

    def keys_of(self, content: str) -> Array:
        """Return what an output is looked up by: each row's score, or its outcome."""
        if CONTENTS[content].by_score and self.score is not None:
            return self.score
        return self.outcome

    def values(self, content: str, style: MapStyle) -> Array:
        """Return each row's cell value in the raster of an output."""
        return look_up(style.values, self.keys_of(content))


@dataclass(frozen=True, repr=False)
class Result:
    """A summary of a classification: the size of each class and region, and the files written.

    `classify` returns one for a grid, and so does `mosaic`.

    Attributes
    ----------
    row_name : str
        What was counted: "cell", "feature" or "row".
    classes : dict of str to int
        The count of each class, by its name. The unclassified are in `regions`.
    regions : dict of str to int
        The count of each region: positive, boundary, partial and unclassified, and after a
        majority filter also smoothed. They add up to all that is not nodata.
    nodata : int
        The cells that lie outside the mask, or where a raster has no data.
    paths : tuple of pathlib.Path
        The files written. That of the classes comes first.
    conflicts : int
        With ordered classes, how often certain rules put the lower bound above the upper.
    zones : dict of str to int
        The count of each zone of the score, from low to high. It is empty with no score.
    zone_bins : Bins or None
        The breaks and the names of those zones.
    hectares : dict of str to float
        The area of each class and of the unclassified. It is measured only for a report or a
        plot, and only of cells and polygons.
    zone_hectares : dict of str to float
        The area of each zone, under the same conditions.
    pictures : mapping of str to Picture
        Small pictures of the outputs, which are drawn only for a report or a plot.
    classified_layer : LayerCopy or None
        Where a layer was classified, that layer with the fields and the style that it gains.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import geo_rough as gr
    >>> bands = gr.Raster("sample_layers/imagery.tif")
    >>> model = gr.fit("sample_layers/training.gpkg", "land_cover", [bands])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = gr.classify(model, output=Path(folder, "cover.tif"))
    >>> result  # doctest: +ELLIPSIS
    Classified: ... cells...
    Classes:    ...
    Regions:    positive ...
    Wrote:      ...cover.tif, ...cover_cf.tif, ...cover_region.tif
    >>> list(result.regions)
    ['positive', 'boundary', 'partial', 'unclassified']
    >>> [path.name for path in result.paths]
    ['cover.tif', 'cover_cf.tif', 'cover_region.tif']
    """

    row_name: str
    classes: dict[str, int]
    regions: dict[str, int]
    nodata: int = 0
    paths: tuple[Path, ...] = ()
    conflicts: int = 0
    zones: dict[str, int] = field(default_factory=dict)
    zone_bins: Bins | None = None
    hectares: dict[str, float] = field(default_factory=dict)
    zone_hectares: dict[str, float] = field(default_factory=dict)
    pictures: Mapping[str, Picture] = field(default_factory=dict)
    classified_layer: LayerCopy | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        total = sum(self.regions.values())

        def shares(counts: Mapping[str, int]) -> str:
            return listing(f"{name} {count / total:.1%}" for name, count in counts.items() if count)

        classified = counted(total, self.row_name)
        if self.nodata:
            classified += f", and {self.nodata:,} of nodata"
        lines = {
            "Classified": classified,
            "Classes": shares(self.classes),
            "Regions": shares(self.regions),
            "Conflicts": counted(self.conflicts, self.row_name) if self.conflicts else "",
            "Zones": shares(self.zones),
            "Wrote": listing(self.paths),
        }
        return summary_text(lines)
