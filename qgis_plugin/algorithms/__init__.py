"""One file an algorithm."""

from .add_attributes import AddAttributes
from .analyze import Analyze
from .apply_to_features import ApplyToFeatures
from .apply_to_raster import ApplyToRaster
from .approximate_features import ApproximateFeatures
from .approximate_raster import ApproximateRaster
from .classify_features import ClassifyFeatures
from .classify_raster import ClassifyRaster
from .infer import Infer
from .knowledge_table import KnowledgeTable
from .learn_rules import LearnRules
from .reduce_attributes import ReduceAttributes
from .rules_table import RulesTable

ALGORITHMS = (
    *(ClassifyRaster, ClassifyFeatures),
    *(KnowledgeTable, AddAttributes, ReduceAttributes, LearnRules),
    *(ApplyToRaster, ApplyToFeatures, RulesTable),
    *(Analyze, ApproximateRaster, ApproximateFeatures, Infer),
)
