"""The outputs that learning and classifying share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessingOutputRasterLayer, QgsProcessingParameterRasterDestination

from geo_rough.core.rules.format import rules_text
from geo_rough.errors import note
from geo_rough.names import listing
from geo_rough.paths import files_in
from geo_rough.present.listings import columns_of, rule_rows
from geo_rough.workflow.classify.layer import classify_layer
from geo_rough.workflow.classify.raster import classify_raster
from geo_rough.workflow.classify.request import BOUNDS, MAX_MAJORITY_CELLS, Classification
from geo_rough.workflow.classify.result import Result
from geo_rough.workflow.model.file import save_model
from geo_rough.workflow.model.model import Model
from geo_rough.workflow.model.rebind import Rebinding
from geo_rough.workflow.option_text import bins_from
from geo_rough.workflow.output.contents import TITLES
from geo_rough.workflow.table.presence import CLASSES

from ..job import Job
from . import parameters as p
from .destinations import FileDestination, LayerDestination, MapDestination
from .form import Form

Step = Callable[[Job, Model], None]
Classifying = Callable[[Job, Model], Result]

_TICKED = ("cf", "region", "rule")
_TOP_RULES = 10


def _partial() -> Any:
    return p.switch(
        "PARTIAL",
        "Use the closest rule where none matches",
        "Those places are marked as partial. Otherwise they stay unclassified.",
        on=True,
    )


def _scoring(*, any_class: bool = True) -> list[Any]:
    score = p.text_line("SCORE", "Class to give a score and zones for", "Such as a hazard.")
    return [
        *([score] if any_class else []),
        p.text_line(
            "ZONE_CUTS",
            "Cuts of the zones",
            "As in 0.2,0.5 or quantile:5. By default five natural breaks.",
        ),
    ]


def map_parameters(*, any_class: bool = True) -> list[Any]:
    return [
        p.ticks(
            "MAPS",
            "Also map",
            ["certainty", "regions", "deciding rule"],
            "Each is a raster beside the classes. Identify shows a cell's rule on the last.",
            [0, 1],
        ),
        *p.advanced(
            _partial(),
            *_scoring(any_class=any_class),
            p.number(
                "MAJORITY",
                "Majority filter, in cells",
                "An odd number, such as 3.",
                None,
                (3, MAX_MAJORITY_CELLS),
            ),
            p.switch("FILL_GAPS", "Fill gaps", "Classify cells where some rasters are nodata."),
        ),
        QgsProcessingParameterRasterDestination("OUTPUT", "Classes"),
        *(
            QgsProcessingOutputRasterLayer(key.upper(), title)
            for key, title in TITLES.items()
            if key != "class"
        ),
    ]


def layer_parameters() -> list[Any]:
    return [*p.advanced(_partial(), *_scoring()), p.layer_output("OUTPUT", "Classified")]


def model_parameters(*, optional: bool) -> list[Any]:
    return [
        p.file_output("MODEL", "Model", "Model (*.json)", optional=optional),
        p.layer_output("RULES", "Rules", p.TABLES, optional=True),
    ]


def _options(form: Form, rebinding: Rebinding) -> Classification:
    cuts = form.text("ZONE_CUTS")
    return Classification(
        rebinding=rebinding,
        mask=form.reference("MASK"),
        partial=form.switch("PARTIAL"),
        score=form.text("SCORE") if form.has("SCORE") else CLASSES[1],
        zones=bins_from(cuts) if cuts else None,
        survey=form.wants("REPORT"),
    )


def read_map(form: Form, rebinding: Rebinding, **more: Any) -> Classifying:
    options = replace(
        _options(form, rebinding),
        outputs=("class", *form.ticks("MAPS", _TICKED)),
        fill_gaps=form.switch("FILL_GAPS"),
        majority=form.number("MAJORITY"),
        **more,
    )
    destination = MapDestination(form)

    def classify(job: Job, model: Model) -> Result:
        outputs = [*options.outputs, *(BOUNDS if model.rules.decider == "dominance" else ())]
        wanted = replace(options, output=destination.path, outputs=tuple(outputs))
        result = classify_raster(job.backend, model, wanted, job.progress)
        job.log(result)
        paths = dict(zip(wanted.contents(model.rules), result.paths, strict=True))
        destination.announce(job, paths, TITLES)
        return result

    return classify


def read_layer(form: Form, rebinding: Rebinding, layer: object) -> Classifying:
    options, destination = replace(_options(form, rebinding), layer=layer), LayerDestination(form)

    def classify(job: Job, model: Model) -> Result:
        done = classify_layer(job.backend, model, options, job.progress)
        if done.copy:
            destination.write(job, done.copy.layer, done.copy.fields, style=done.copy.style)
        job.log(done)
        return done

    return classify


def read_saving(form: Form, name: str = "MODEL") -> Step:
    file, table = FileDestination(form, name, (".json",)), LayerDestination(form, "RULES")

    def save(job: Job, model: Model) -> None:
        if table:
            table.write(job, None, columns_of(rule_rows(model.rules)))
        if file:
            save_model(model, file.checked(job))
            sources = model.sources.items()
            if loose := [repr(n) for n, s in sources if not files_in(s.reference)]:
                note(
                    f"the model cannot remember {listing(loose)}, which is not simply a file; "
                    "choose that layer again when you apply the model"
                )

    return save


def log_model(job: Job, model: Model) -> None:
    lines = rules_text(model.rules).splitlines()
    rest = [f"and {len(lines) - _TOP_RULES:,} more"] if len(lines) > _TOP_RULES else []
    job.log(model.summary())
    job.log("\n".join(["The first rules:", *lines[:_TOP_RULES], *rest]))


def log_sources(job: Job, model: Model) -> None:
    lines = [
        f"{name}: {source.reference or 'not remembered'}" for name, source in model.sources.items()
    ]
    if lines:
        job.log("\n".join(["The model's sources:", *lines]))
