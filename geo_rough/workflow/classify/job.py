"""The `classify` job."""

from ...errors import InputError
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spelling import option_name
from ..model.model import Model
from ..spreading import Spread
from .layer import classify_layer
from .raster import classify_raster
from .request import Classification
from .result import Result


def classify_job(
    backend: Backend,
    model: Model,
    request: Classification,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> Result:
    """Classify the request's layer, or with none a grid."""
    if request.layer is None:
        return classify_raster(backend, model, request, progress, spread)
    if spread is not None:
        raise InputError(
            f"{option_name('scheduler')} shares out a grid's tiles, so it takes no "
            f"{option_name('layer')}"
        )
    return classify_layer(backend, model, request, progress)
