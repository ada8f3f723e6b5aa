"""The algorithms, with a file for each and a folder for each group of the toolbox."""

from .check.assess_map import AssessMap
from .check.assess_training import AssessTraining
from .check.export_rules import ExportRules
from .check.recount_rules import RecountRules
from .check.why_here import WhyHere
from .classify.classify_features import ClassifyFeatures
from .classify.classify_raster import ClassifyRaster
from .planning.land_use_change import LandUseChange
from .planning.suitability import Suitability
from .planning.susceptibility import Susceptibility
from .steps.add_attributes import AddAttributes
from .steps.apply_to_features import ApplyToFeatures
from .steps.apply_to_raster import ApplyToRaster
from .steps.knowledge_table import KnowledgeTable
from .steps.learn_rules import LearnRules
from .steps.reduce_attributes import ReduceAttributes
from .steps.rules_table import RulesTable
from .theory.analyze import Analyze
from .theory.approximate_features import ApproximateFeatures
from .theory.approximate_raster import ApproximateRaster
from .theory.infer import Infer

ALGORITHMS = (
    ClassifyRaster,
    ClassifyFeatures,
    KnowledgeTable,
    AddAttributes,
    ReduceAttributes,
    LearnRules,
    ApplyToRaster,
    ApplyToFeatures,
    RulesTable,
    Analyze,
    ApproximateRaster,
    ApproximateFeatures,
    Infer,
    AssessTraining,
    AssessMap,
    WhyHere,
    ExportRules,
    RecountRules,
    Suitability,
    Susceptibility,
    LandUseChange,
)
