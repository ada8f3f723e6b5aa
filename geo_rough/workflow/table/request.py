"""What to learn from, and the attributes that it comes to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...core.binning.methods import Bins
from ...core.classes import Classes
from ...core.column import Category, number_in
from ...errors import InputError
from ...names import find_name, listing
from ...options import check_options, option
from ...spatial.backend import Backend, Layer, RasterData
from ...spatial.kinds import Attribute, Field
from ...spatial.kinds.base import RasterAttribute
from ...spatial.sources import Sources
from ...spelling import option_name
from ..option_text import bins_by_name, words_in
from ..shared_options import cell_size_option, grid_option, mask_option
from .bind import bind, with_declared_codes
from .cells import SAMPLE
from .field_checks import usable_fields
from .presence import Presence

Per = Literal["cell", "feature"]


@dataclass(frozen=True)
class Training:
    """What to learn from. The options that name things name attributes."""

    layer: object
    """A vector layer, a table or a label raster."""
    target: str | Sequence[str] | None = None
    """Several fields make one decision, whose classes are their combinations."""
    attributes: Sequence[Attribute] = ()
    """With none, all the other fields."""
    needs_target: bool = True
    legends: Mapping[str, Classes] = field(default_factory=dict)
    """For a source that is a class map, the classes whose codes it is read in."""

    names: str | None = option(
        None,
        "Field of class names",
        "The field that names each class, where the target holds codes.",
        metavar="FIELD",
    )
    exclude: tuple[str, ...] = option(
        (),
        "Attributes to leave out",
        "Leave out a field or a band.",
        metavar="NAME",
        repeatable=True,
    )
    categorical: tuple[str, ...] = option(
        (),
        "Fields of codes",
        "Numbers that are codes, and not quantities. 'all' means every attribute.",
        metavar="NAME",
        repeatable=True,
    )
    breaks: dict[str, Bins] = option(
        {},
        "Cuts",
        "Your own cuts for an attribute. Rules then use no others.",
        metavar="NAME=C1,C2",
        parse=bins_by_name,
    )
    weights: dict[str, float] = option(
        {},
        "Prior weights",
        "An attribute's prior weight, by default 1. The reduct prefers heavier ones.",
        metavar="NAME=W",
    )
    sources: dict[str, Any] = option(
        {},
        "Named sources",
        "Data under a name, which several attributes can share.",
        metavar="NAME=PATH",
        is_data=True,
    )
    per: Per | None = option(
        None,
        "What a row is",
        "What a row is. By default a cell if there are rasters and no fields, or else a feature.",
        choices={"cell": "Cells", "feature": "Features"},
    )
    mask: Any = mask_option()
    grid: Any = grid_option()
    cell_size: float | None = cell_size_option()
    sample: int = option(
        SAMPLE,
        "Most cells to train on",
        "The most cells to train on. Of more, a seeded sample is taken.",
        metavar="N",
        at_least=2,
    )
    order: tuple[str, ...] = option(
        (),
        "Classes from low to high",
        "The classes from low to high. Numbers need no order.",
        metavar="LOW,…,HIGH",
        parse=words_in,
    )
    presence: bool = option(
        False,
        "Events only",
        "The training layer holds only events, and a background is drawn from the mask.",
    )
    background: int | None = option(
        None,
        "Background cells",
        "The cells of background to draw. By default as many as the events have.",
        metavar="CELLS",
        at_least=1,
    )
    exclusion: float | None = option(
        None,
        "Distance kept from events, in metres",
        "No background is drawn this near to an event. By default three cells.",
        metavar="METRES",
        at_least=0,
    )

    def __post_init__(self) -> None:
        check_options(self)
        if not self.presence and (self.background is not None or self.exclusion is not None):
            raise InputError(
                "a background and an exclusion are for presence-only training; "
                f"ask for {option_name('presence')} too"
            )

    @property
    def background_draw(self) -> Presence | None:
        """How the background is drawn, where the layer holds only events."""
        return Presence(self.background, self.exclusion) if self.presence else None

    @property
    def targets(self) -> list[str]:
        """The fields of the decision, as the user wrote them."""
        return [self.target] if isinstance(self.target, str) else list(self.target or ())


@dataclass(frozen=True)
class Plan:
    """What a request comes to, once its data has been opened."""

    targets: list[str]
    """The fields of the decision, as the layer spells them."""
    attributes: list[Attribute]
    sources: Sources
    left_out: dict[str, str]
    """The reason for leaving out each field or band that is not used."""
    per: Per

    @property
    def target(self) -> str:
        """The name of the decision."""
        return " & ".join(self.targets) or "class"


def plan(backend: Backend, training: Training, data: Layer | RasterData) -> Plan:
    """Settle the targets, the attributes and their sources, and what a row is."""
    attributes = list(training.attributes)
    left_out: dict[str, str] = {}
    fields: Sequence[str] = ()
    targets = training.targets or ["class"]
    if training.presence:
        if training.targets or not attributes or not isinstance(data, Layer):
            raise InputError(
                "presence-only training takes a layer of events and some rasters or distances, "
                "and no target"
            )
    elif isinstance(data, Layer):
        fields = data.fields
        targets = _target_fields(data, training)
        if not attributes:
            attributes, left_out = _other_fields(data, training, targets)
        attributes = [_spelled_as_in(data, attribute, targets) for attribute in attributes]

    attributes, sources = bind(backend, attributes, training.sources, training.legends)
    excludable = dict.fromkeys([*(attribute.name for attribute in attributes), *fields])
    for name in training.exclude:
        left_out[find_name(name, excludable, "attribute", "the table")] = "excluded"
    attributes = [attribute for attribute in attributes if attribute.name not in left_out]
    attributes = _adjusted(attributes, training)
    if not attributes:
        raise InputError(
            f"{data.name} gives no attribute to learn from; name a field, a raster or a distance"
        )

    attributes = with_declared_codes(attributes, sources)
    if isinstance(data, Layer):
        attributes = [_with_codes_as_typed(data, attribute) for attribute in attributes]
    check_names([*targets, *(attribute.name for attribute in attributes)])
    return Plan(targets, attributes, sources, left_out, _per(training, data, attributes))


def check_names(names: Sequence[str]) -> None:
    """Refuse two columns of one name."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"two columns would be called {name!r}; give each attribute a name of its own"
            )


def with_bins(attribute: Attribute, bins: Bins) -> Attribute:
    """Return an attribute with these bins in place of its own."""
    return replace(
        attribute, breaks=bins.breaks, labels=bins.labels, method=bins.method, bins=bins.count
    )


def no_target_error(layer: Layer) -> InputError:
    """Return the error that asks for a layer's target field."""
    return InputError(f"name the target field of {layer.name}, one of: {listing(layer.fields, 80)}")


def _target_fields(layer: Layer, training: Training) -> list[str]:
    if not training.targets and training.needs_target:
        raise no_target_error(layer)
    return [find_name(name, layer.fields, "field", layer.name) for name in training.targets]


def _other_fields(
    layer: Layer, training: Training, targets: list[str]
) -> tuple[list[Attribute], dict[str, str]]:
    """Return the fields to learn from by default, and the reason for leaving out any other."""
    spoken_for = [*targets, *training.exclude]
    if training.names:
        spoken_for.append(training.names)
    skip = [find_name(name, layer.fields, "field", layer.name) for name in spoken_for]
    codes = [name.casefold() for name in training.categorical]
    used, left_out = usable_fields(layer, skip, codes)
    return [Field(name) for name in used], left_out


def _spelled_as_in(layer: Layer, attribute: Attribute, targets: list[str]) -> Attribute:
    """Return a field under the layer's own spelling. Any other attribute stays as it is."""
    if not isinstance(attribute, Field):
        return attribute
    name = find_name(attribute.field or attribute.name, layer.fields, "field", layer.name)
    if name in targets:
        raise InputError(f"{name!r} is the target, so it cannot be an attribute too")
    return replace(attribute, field=name) if attribute.field else replace(attribute, name=name)


def _with_codes_as_typed(layer: Layer, attribute: Attribute) -> Attribute:
    """Read a field of codes as text where numbers would merge some, such as 1.1 and 1.10."""
    if not isinstance(attribute, Field) or not attribute.categorical or layer.typed:
        return attribute
    name = attribute.field or attribute.name
    numbers = layer.column(name).as_categories().categories or ()
    fractions = [value for value in numbers if isinstance(value, float)]
    if not fractions:
        return attribute
    texts = layer.text(name).categories or ()
    spellings = [text for text in texts if _is_fraction(text)]
    return replace(attribute, text=True) if len(spellings) > len(fractions) else attribute


def _is_fraction(text: Category) -> bool:
    number = number_in(text)
    return number is not None and number % 1 != 0


def _adjusted(attributes: list[Attribute], training: Training) -> list[Attribute]:
    """Return the attributes with the cuts, weights and codes that the request gives by name."""
    by_name = {attribute.name: attribute for attribute in attributes}
    if len(by_name) < len(attributes):
        # `check_names` will refuse these.
        return attributes

    def named(name: str) -> Attribute:
        return by_name[find_name(name, by_name, "attribute", "the table")]

    for name, bins in training.breaks.items():
        # Bins for all wait until it is known which columns hold quantities.
        if name != "all" or name in by_name:
            attribute = named(name)
            by_name[attribute.name] = with_bins(attribute, bins)
    for name, weight in training.weights.items():
        attribute = named(name)
        by_name[attribute.name] = replace(attribute, weight=weight)
    for name in training.categorical:
        if name == "all":
            coded = [attribute for attribute in by_name.values() if not attribute.binning]
        else:
            coded = [named(name)]
        for attribute in coded:
            by_name[attribute.name] = replace(attribute, categorical=True)
    return list(by_name.values())


def _per(training: Training, data: Layer | RasterData, attributes: list[Attribute]) -> Per:
    """Return what a row is."""
    if training.presence:
        return "cell"
    if not isinstance(data, Layer):
        if training.per == "feature":
            raise InputError(f"{data.name} is a label raster, so its rows can only be cells")
        return "cell"
    if training.per:
        return training.per
    if any(attribute.features_only for attribute in attributes):
        return "feature"
    rasters = [attribute for attribute in attributes if isinstance(attribute, RasterAttribute)]
    if any(raster.zonal for raster in rasters):
        return "feature"
    has_grid = rasters or training.grid is not None or training.cell_size is not None
    return "cell" if has_grid else "feature"
