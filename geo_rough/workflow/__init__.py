"""The jobs that every front end calls, with their requests and results.

A front end imports from here, and from nothing deeper. Each command has one `*_job` function.
"""

from .analyze.job import ApproximationMap, analyze_job
from .analyze.maps import (
    MEMBERSHIP_TITLE,
    GranuleRegions,
    approximate_grid,
    approximate_layer,
    write_approximations,
)
from .analyze.ordered import OrderedAnalysis
from .analyze.summary import Analysis, Questions, granular
from .assess.against_reference import Reference
from .assess.jobs import CrossValidation, ReferenceCheck, assess_job, check_assessment_options
from .assess.result import Assessment
from .assess.validate import Validation, survey
from .change import LEARNER_OPTIONS, NOT_FOR_DRIVERS, Change, ChangeResult, change_job
from .classify.job import classify_job
from .classify.layer import empty_fields
from .classify.mosaic import mosaic_job
from .classify.request import Classification
from .classify.result import Result
from .classify.thumbnails import PlacedPicture
from .classify.tiler import portable
from .classify.why import Place, Why, why_job
from .folds.groups import FOLDS
from .model.file import attribute_from, load_model, save_model
from .model.jobs import (
    Export,
    Inference,
    Recounting,
    fit_job,
    infer_job,
    recount_job,
    reduce_job,
    rules_job,
)
from .model.model import Model
from .model.rebind import Rebinding
from .model.rule_files import model_of_rules, sentences_in
from .option_text import as_bins, bins_from, facts_from, number_from
from .output.checks import check_output, sidecars
from .output.contents import CONTENTS, RESULT_FIELDS
from .output.formats import DRIVERS
from .output.holders import Holder, held_by
from .output.layers import write_layer
from .output.rasters import map_target
from .output.staging import write_text
from .output.style_files import has_other_layers
from .pipeline import RecipeResult, learn_and_map, run_job
from .table.add_attributes import measure
from .table.build import TrainingTable, table_of, tabulate
from .table.cells import SAMPLE
from .table.census import census
from .table.field_checks import on_scales, unused_name
from .table.presence import EVENT_CLASS
from .table.request import Per, Training
from .table.reuse import (
    KeptTable,
    for_learning,
    for_validation,
    reopened,
    table_of_fields,
    with_references,
)
from .table.write import rows_to_write, table_job, table_layer, write_table

__all__ = [
    "CONTENTS",
    "DRIVERS",
    "EVENT_CLASS",
    "FOLDS",
    "LEARNER_OPTIONS",
    "MEMBERSHIP_TITLE",
    "NOT_FOR_DRIVERS",
    "RESULT_FIELDS",
    "SAMPLE",
    "Analysis",
    "ApproximationMap",
    "Assessment",
    "Change",
    "ChangeResult",
    "Classification",
    "CrossValidation",
    "Export",
    "GranuleRegions",
    "Holder",
    "Inference",
    "KeptTable",
    "Model",
    "OrderedAnalysis",
    "Per",
    "Place",
    "PlacedPicture",
    "Questions",
    "Rebinding",
    "RecipeResult",
    "Recounting",
    "Reference",
    "ReferenceCheck",
    "Result",
    "Training",
    "TrainingTable",
    "Validation",
    "Why",
    "analyze_job",
    "approximate_grid",
    "approximate_layer",
    "as_bins",
    "assess_job",
    "attribute_from",
    "bins_from",
    "census",
    "change_job",
    "check_assessment_options",
    "check_output",
    "classify_job",
    "empty_fields",
    "facts_from",
    "fit_job",
    "for_learning",
    "for_validation",
    "granular",
    "has_other_layers",
    "held_by",
    "infer_job",
    "learn_and_map",
    "load_model",
    "map_target",
    "measure",
    "model_of_rules",
    "mosaic_job",
    "number_from",
    "on_scales",
    "portable",
    "recount_job",
    "reduce_job",
    "reopened",
    "rows_to_write",
    "rules_job",
    "run_job",
    "save_model",
    "sentences_in",
    "sidecars",
    "survey",
    "table_job",
    "table_layer",
    "table_of",
    "table_of_fields",
    "tabulate",
    "unused_name",
    "why_job",
    "with_references",
    "write_approximations",
    "write_layer",
    "write_table",
    "write_text",
]
