"""One file an algorithm."""

from .add_attributes import AddAttributes
from .analyze import Analyze
from .apply_to_features import ApplyToFeatures
from .apply_to_raster import ApplyToRaster
from .approximate_features import ApproximateFeatures
from .approximate_raster import ApproximateRaster
from .assess_map import AssessMap
from .assess_training import AssessTraining
from .classify_features import ClassifyFeatures
from .classify_raster import ClassifyRaster
from .export_rules import ExportRules
from .infer import Infer
from .knowledge_table import KnowledgeTable
from .land_use_change import LandUseChange
from .learn_rules import LearnRules
from .recount_rules import RecountRules
from .reduce_attributes import ReduceAttributes
from .rules_table import RulesTable
from .suitability import Suitability
from .susceptibility import Susceptibility
from .why_here import WhyHere

ALGORITHMS = (
    *(ClassifyRaster, ClassifyFeatures),
    *(KnowledgeTable, AddAttributes, ReduceAttributes, LearnRules),
    *(ApplyToRaster, ApplyToFeatures, RulesTable),
    *(Analyze, ApproximateRaster, ApproximateFeatures, Infer),
    *(AssessTraining, AssessMap, WhyHere, ExportRules, RecountRules),
    *(Suitability, Susceptibility, LandUseChange),
)
