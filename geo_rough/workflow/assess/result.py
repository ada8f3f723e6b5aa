"""An assessment: the measures of some predictions, as plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.classes import UNCLASSIFIED_NAME, Classes
from ...core.metrics import Confusion, area_adjusted, auc, roc_curve
from ...core.predict.first_match import NO_CLASS, REGION_NAMES, REGIONS
from ...errors import warn
from ...names import listing
from ...present.assessment_text import assessment_text
from ...present.qml import CERTAINTY_STEPS
from ...present.summaries import printable, without_nan
from ..classify.result import Result
from ..output.zones import Zones
from .predictions import NO_REGION, Predictions

Records: TypeAlias = list[dict[str, Any]]

_ROC_POINTS = 200


@dataclass(frozen=True, repr=False)
class Assessment:
    """How well a model or a map agrees with rows whose class is known.

    Shares run from 0 to 1, and None means undefined. An unclassified row counts as wrong.
    Printing an assessment gives its figures and tables as text.

    Attributes
    ----------
    method : str
        How the rows were held out, or which reference they came from.
    rows : int
        The number of rows that were tested.
    overall_accuracy : float
        The share of them that is right.
    balanced_accuracy : float
        The mean over the classes of the producer's accuracy.
    f1 : float
        The mean over the classes of the F1 score.
    kappa : float or None
        Cohen's kappa.
    baseline : float
        The accuracy of always saying the commonest class.
    unclassified : float
        The share of the rows that got no class.
    classes : list of dict
        For each ``class``, its ``rows``, ``users_accuracy`` (precision), ``producers_accuracy``
        (recall), ``f1``, a ``note``, and its mapped ``hectares`` where the map has an area.
    confusion : dict
        The ``counts``, with the classes of the ``reference`` down and those of the ``map`` across.
    regions : list of dict
        For each ``region``, its ``rows``, their ``share`` and their ``accuracy``.
    cf_bands : list of dict
        The same for each band of the certainty factor, ``cf``, with the band's ``mean_cf``.
    mean_rank_error : float or None
        For ordered classes, the mean number of steps from the truth.
    event : str or None
        The class that `auc`, `roc` and `zones` are of.
    auc : float or None
        The area under the ROC curve of that class's score.
    roc : list of [float, float]
        Up to 200 points of that curve: the rates of false and of true positives.
    zones : list of dict
        For each ``zone`` of the score, its share of the map and its ``share_of_events``.
        Its ``ratio`` is the second over the first.
    area_adjusted : dict or None
        From a probability sample, the estimates of accuracy and of each class's ``hectares``
        after Olofsson and others (2014). Each has a ``_margin``, at 95% confidence.
    sweep : list of dict
        If a sweep was asked for, the number of ``rules``, the ``accuracy`` and the
        ``balanced_accuracy`` at each ``beta`` and ``min_support``.
    predictions : Predictions or None
        The true and the predicted class of each row, with its region, CF and score.

    Examples
    --------
    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> plots = pd.DataFrame({"height": [2, 5, 3, 4, 24, 30, 21, 27]})
    >>> plots["cover"] = ["grass"] * 4 + ["forest"] * 4
    >>> model = gr.fit(plots, "cover")
    >>> visited = pd.DataFrame({"height": [1, 6, 4, 26]})
    >>> visited["cover"] = ["grass", "grass", "forest", "forest"]
    >>> assessment = gr.assess(model, reference=visited)
    >>> assessment.overall_accuracy, assessment.baseline
    (0.75, 0.5)
    >>> assessment.confusion["map"]
    ['forest', 'grass', 'unclassified']
    >>> assessment.confusion["counts"]
    [[1, 1, 0], [0, 2, 0]]
    """

    method: str
    rows: int
    overall_accuracy: float
    balanced_accuracy: float
    f1: float
    kappa: float | None
    baseline: float
    unclassified: float
    classes: Records
    confusion: dict[str, Any]
    regions: Records
    cf_bands: Records
    mean_rank_error: float | None = None
    event: str | None = None
    auc: float | None = None
    roc: list[list[float]] = field(default_factory=list)
    zones: Records = field(default_factory=list)
    area_adjusted: dict[str, Any] | None = None
    sweep: Records = field(default_factory=list)
    predictions: Predictions | None = None

    def __repr__(self) -> str:
        return printable(assessment_text(self.to_dict()))

    def to_dict(self) -> dict[str, Any]:
        """Return the measures as plain data, which can be written as JSON.

        Returns
        -------
        dict
            Every attribute but `predictions`, by name.

        Examples
        --------
        >>> import pandas as pd
        >>> import geo_rough as gr
        >>> plots = pd.DataFrame({"height": [2, 5, 3, 4, 24, 30, 21, 27] * 3})
        >>> plots["cover"] = plots.height.gt(10).map({False: "grass", True: "forest"})
        >>> measures = gr.assess(plots, "cover", folds=3).to_dict()
        >>> measures["method"]
        '3-fold cross-validation, on random rows, as the table has no places'
        >>> measures["rows"], measures["kappa"]
        (24, 1.0)
        """
        names = [measure.name for measure in fields(Assessment) if measure.name != "predictions"]
        return {name: getattr(self, name) for name in names}


def assessment_of(
    predictions: Predictions,
    names: Sequence[str],
    method: str,
    *,
    reasons: Mapping[int, str],
    mapped: Result | None,
    ordered: bool,
    probability_sample: bool = False,
) -> Assessment:
    """Measure some predictions.

    Parameters
    ----------
    predictions : Predictions
    names : sequence of str
        The name of each class. Classes that share a name are measured as one.
    method : str
        Where the rows came from, in words.
    reasons : mapping of int to str
        Why a class has no rows here, by its position.
    mapped : Result or None
        The survey of the whole map.
    ordered : bool
        Whether the classes run from low to high.
    probability_sample : bool
        Whether the rows are a random sample of the map, so that areas can be estimated.
    """
    distinct, positions = Classes(tuple(range(len(names))), tuple(names)).distinct()
    names = distinct.names
    predictions = predictions.merged(positions)
    notes = {}
    for code, position in enumerate(positions):
        if code in reasons and not (predictions.truth == position).any():
            notes[position] = reasons[code]
    confusion = Confusion.of(predictions.truth, predictions.classes, len(names))
    is_right = predictions.truth == predictions.classes
    hectares = mapped.hectares if mapped else {}
    measures = {
        "method": method,
        "rows": len(is_right),
        "overall_accuracy": confusion.overall,
        "balanced_accuracy": balanced_accuracy(confusion),
        "f1": float(np.nanmean(confusion.f1)),
        "kappa": confusion.kappa,
        "baseline": float(confusion.true.max() / len(is_right)),
        "unclassified": float((predictions.classes == NO_CLASS).mean()),
        "classes": _classes(confusion, names, hectares, notes),
        "confusion": {
            "reference": list(names),
            "map": [*names, UNCLASSIFIED_NAME],
            "counts": confusion.counts.tolist(),
        },
        "regions": _regions(predictions.region, is_right),
        "cf_bands": _cf_bands(predictions.cf, is_right),
        "mean_rank_error": confusion.mean_rank_error if ordered else None,
        "area_adjusted": _area_adjusted(confusion, names, hectares) if probability_sample else None,
        **_measures_of_score(predictions, names, mapped),
    }
    return Assessment(**without_nan(measures), predictions=predictions)


def balanced_accuracy(confusion: Confusion) -> float:
    """Return the mean producer's accuracy of the classes that have rows."""
    return float(np.nanmean(confusion.producers))


def _classes(
    confusion: Confusion,
    names: Sequence[str],
    hectares: Mapping[str, float],
    notes: Mapping[int, str],
) -> Records:
    records = []
    for code, name in enumerate(names):
        record = {
            "class": name,
            "rows": int(confusion.true[code]),
            "users_accuracy": float(confusion.users[code]),
            "producers_accuracy": float(confusion.producers[code]),
            "f1": float(confusion.f1[code]),
        }
        if hectares:
            record["hectares"] = hectares.get(name, 0.0)
        usual_note = "" if confusion.assigned[code] else "never assigned"
        record["note"] = notes.get(code, usual_note)
        records.append(record)
    return records


def _part(is_right: Array, in_part: Array) -> dict[str, Any]:
    """Return the size and the accuracy of some of the rows."""
    rows = int(in_part.sum())
    return {
        "rows": rows,
        "share": rows / len(is_right),
        "accuracy": float(is_right[in_part].mean()) if rows else None,
    }


def _regions(region: Array, is_right: Array) -> Records:
    """Return each region that has rows. If every row has one, the usual ones are always there."""
    are_all_known = (region != NO_REGION).all()
    records = []
    for code, name in enumerate(REGION_NAMES):
        in_region = region == code
        if in_region.any() or (are_all_known and name in REGIONS):
            records.append({"region": name, **_part(is_right, in_region)})
    return records


def _cf_bands(cf: Array, is_right: Array) -> Records:
    records = []
    for low, high in pairwise(CERTAINTY_STEPS):
        in_band = cf >= low
        # The last band includes a CF of 1.
        if high < 1:
            in_band &= cf < high
        if in_band.any():
            band = {"cf": f"{low:g} to {high:g}", "mean_cf": float(cf[in_band].mean())}
            records.append(band | _part(is_right, in_band))
    return records


def _measures_of_score(
    predictions: Predictions, names: Sequence[str], mapped: Result | None
) -> dict[str, Any]:
    """Return the measures of the first scored class that some rows, but not all, are of."""
    for code, scores in predictions.scores.items():
        is_event = predictions.truth == code
        if not is_event.any() or is_event.all():
            continue
        ranks = predictions.ranks(code)
        curve = np.column_stack(roc_curve(is_event, ranks))
        shown = np.unique(np.linspace(0, len(curve) - 1, _ROC_POINTS).astype(int))
        return {
            "event": names[code],
            "auc": auc(is_event, ranks),
            "roc": curve[shown].round(4).tolist(),
            "zones": _zones(is_event, scores, mapped),
        }
    return {}


def _zones(is_event: Array, scores: Array, mapped: Result | None) -> Records:
    """Return each zone's share of the events, against its share of the map or else of the rows."""
    zones = Zones(mapped.zone_bins) if mapped and mapped.zone_bins else Zones.of(None, scores)
    zone = zones.of_score[scores]
    size = zones.bins.size
    # The rows with no score lie past the last zone.
    events = np.bincount(zone[is_event], minlength=size)[:size]
    hectares = mapped.zone_hectares if mapped else {}
    if hectares:
        extent = np.array(list(hectares.values()), float)
    elif mapped and mapped.zones:
        extent = np.array(list(mapped.zones.values()), float)
    else:
        extent = np.bincount(zone, minlength=size)[:size].astype(float)
    shares = extent / extent.sum() if extent.any() else extent
    event_shares = events / is_event.sum()
    records = []
    for index, name in enumerate(zones.bins.labels):
        share = float(shares[index])
        event_share = float(event_shares[index])
        record: dict[str, Any] = {"zone": name, "score": zones.ranges[index]}
        if hectares:
            record["hectares"] = hectares[name]
            record["share_of_area"] = share
        else:
            record["share"] = share
        record["events"] = int(events[index])
        record["share_of_events"] = event_share
        record["ratio"] = event_share / share if share else None
        records.append(record)
    return records


def _area_adjusted(
    confusion: Confusion, names: Sequence[str], hectares: Mapping[str, float]
) -> dict[str, Any] | None:
    """Return the estimates from a probability sample, or warn why there can be none."""
    strata = [*names, UNCLASSIFIED_NAME]
    mapped_hectares = np.array([hectares.get(name, 0.0) for name in strata])
    points = confusion.counts.sum(axis=0)
    is_undersampled = (mapped_hectares != 0) & (points < 2)
    if is_undersampled.any():
        undersampled = [strata[code] for code in np.flatnonzero(is_undersampled)]
        warn(
            "no area can be estimated: "
            f"the sample has fewer than two points mapped as {listing(undersampled)}"
        )
        return None
    if not mapped_hectares.any():
        warn("no area can be estimated, as this map has none")
        return None
    estimates = area_adjusted(confusion, mapped_hectares)
    classes = [
        {
            "class": name,
            "mapped_hectares": float(mapped_hectares[code]),
            **_with_margin("hectares", estimates.areas[code]),
            **_with_margin("users_accuracy", estimates.users[code]),
            **_with_margin("producers_accuracy", estimates.producers[code]),
        }
        for code, name in enumerate(names)
    ]
    return {**_with_margin("overall_accuracy", estimates.overall), "classes": classes}


def _with_margin(key: str, pair: Array) -> dict[str, float]:
    estimate, margin = pair.tolist()
    return {key: estimate, f"{key}_margin": margin}
