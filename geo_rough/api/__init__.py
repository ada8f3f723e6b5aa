"""The names under `gr.`. Each function reads its arguments, calls one job, and shows its result.

Here `fit`, `classify`, `assess` and `analyze` are the functions, and not their modules.
"""

from ..core.binning.methods import Bins
from ..core.learn.textbook.wang_bian import RowReducts, SevenSteps
from ..core.rough.approximations import Approximation, majority_included, relative_error
from ..core.rough.dominance import Criterion
from ..core.rules.rule import Interval, Inverse, OneOf, Rule
from ..errors import (
    CancelledError,
    DataNote,
    DataWarning,
    GeoRoughError,
    InputError,
    LimitError,
    MissingFileError,
    ModelError,
    NoRuleError,
    OutputError,
)
from ..progress import Progress
from ..spatial.kinds import (
    Area,
    Aspect,
    Attribute,
    Band,
    ClassDistance,
    Compactness,
    Count,
    Direction,
    Distance,
    Field,
    Focal,
    Inside,
    Length,
    LineLength,
    Nearest,
    Neighbours,
    NormalizedDifference,
    Raster,
    Relation,
    Share,
    Slope,
    Zone,
)
from ..workflow import Analysis, ChangeResult, OrderedAnalysis, RecipeResult, Result, Why
from .analyze import Reasoner, analyze, approximate, infer
from .assess import assess, change
from .classify import classify, mosaic, why
from .facades import Answer, Assessment, Model, Rules
from .fit import fit, granule_counts, load, recount, run, table
from .knowledge_table import KnowledgeTable

__all__ = [
    "Analysis",
    "Answer",
    "Approximation",
    "Area",
    "Aspect",
    "Assessment",
    "Attribute",
    "Band",
    "Bins",
    "CancelledError",
    "ChangeResult",
    "ClassDistance",
    "Compactness",
    "Count",
    "Criterion",
    "DataNote",
    "DataWarning",
    "Direction",
    "Distance",
    "Field",
    "Focal",
    "GeoRoughError",
    "InputError",
    "Inside",
    "Interval",
    "Inverse",
    "KnowledgeTable",
    "Length",
    "LimitError",
    "LineLength",
    "MissingFileError",
    "Model",
    "ModelError",
    "Nearest",
    "Neighbours",
    "NoRuleError",
    "NormalizedDifference",
    "OneOf",
    "OrderedAnalysis",
    "OutputError",
    "Progress",
    "Raster",
    "Reasoner",
    "RecipeResult",
    "Relation",
    "Result",
    "RowReducts",
    "Rule",
    "Rules",
    "SevenSteps",
    "Share",
    "Slope",
    "Why",
    "Zone",
    "analyze",
    "approximate",
    "assess",
    "change",
    "classify",
    "fit",
    "granule_counts",
    "infer",
    "load",
    "majority_included",
    "mosaic",
    "recount",
    "relative_error",
    "run",
    "table",
    "why",
]
