"""An assessment: the measures of some predictions, as plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.metrics import Confusion, area_adjusted, auc, roc_curve
from ...core.predict.first_match import REGION_NAMES, REGIONS
from ...core.predict.score import STEPS
from ...errors import warn
from ...names import listing
from ...present.assessment_text import assessment_text
from ...present.qml import CERTAINTY_STEPS
from ...present.summaries import printable, without_nan
from ..classify.result import Result
from ..output.zones import Zones
from .predictions import Predictions

Records: TypeAlias = list[dict[str, Any]]

_ROC_POINTS = 200


@dataclass(frozen=True, repr=False)
class Assessment:
    """Shares run from 0 to 1, and None is undefined. docs/assessment.md defines each measure."""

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
    """The class that `auc`, `roc` and `zones` are of."""
    auc: float | None = None
    roc: list[list[float]] = field(default_factory=list)
    zones: Records = field(default_factory=list)
    area_adjusted: dict[str, Any] | None = None
    sweep: Records = field(default_factory=list)
    predictions: Predictions | None = None

    def __repr__(self) -> str:
        return printable(assessment_text(self.to_dict()))

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(Assessment)[:-1]}


def _part(right: Array, chosen: Array) -> dict[str, Any]:
    rows = int(chosen.sum())
    return {
        "rows": rows,
        "share": rows / len(right),
        "accuracy": float(right[chosen].mean()) if rows else None,
    }


def _cf_bands(found: Predictions, right: Array) -> Records:
    bands = []
    for low, high in pairwise(CERTAINTY_STEPS):
        inside = (found.cf >= low) & ((found.cf < high) | (high == 1))
        if inside.any():
            mean = {"mean_cf": float(found.cf[inside].mean())}
            bands.append({"cf": f"{low:g} to {high:g}"} | mean | _part(right, inside))
    return bands


def _zones(is_event: Array, scores: Array, mapped: Result | None) -> Records:
    """Each zone's share of the events against its share of the map, or else of the rows."""
    zones = Zones(mapped.zone_bins) if mapped and mapped.zone_bins else Zones.of(None, scores)
    zone, size = zones.of_score[scores], zones.bins.size
    events, rows = (np.bincount(each, minlength=size + 1)[:size] for each in (zone[is_event], zone))
    hectares, counts = (mapped.zone_hectares, mapped.zones) if mapped else ({}, {})
    extent = np.array(list((hectares or counts).values()) or rows, float)
    shares, caught = extent / max(extent.sum(), 1e-300), events / max(is_event.sum(), 1)
    return [
        {"zone": name, "score": zones.ranges[n]}
        | ({"hectares": hectares[name]} if hectares else {})
        | {"share_of_area" if hectares else "share": float(shares[n])}
        | {"events": int(events[n]), "share_of_events": float(caught[n])}
        | {"ratio": float(caught[n] / shares[n]) if shares[n] else None}
        for n, name in enumerate(zones.bins.labels)
    ]


def _scored(found: Predictions, names: Sequence[str], mapped: Result | None) -> dict[str, Any]:
    for code, scores in found.scores.items():
        is_event = found.truth == code
        if 0 < is_event.sum() < len(is_event):
            # A row with no score ranks last.
            ranks = np.where(scores > STEPS, -1, scores.astype(np.int32))
            curve = np.column_stack(roc_curve(is_event, ranks))
            some = np.unique(np.linspace(0, len(curve) - 1, _ROC_POINTS).astype(int))
            return {
                "event": names[code],
                "auc": auc(is_event, ranks),
                "roc": curve[some].round(4).tolist(),
                "zones": _zones(is_event, scores, mapped),
            }
    return {}


def _area_adjusted(
    confusion: Confusion, names: Sequence[str], hectares: Mapping[str, float]
) -> Any:
    strata = [*names, "unclassified"]
    mapped, units = (
        np.array([hectares.get(name, 0.0) for name in strata]),
        confusion.counts.sum(axis=0),
    )
    if thin := [
        name for name, area, count in zip(strata, mapped, units, strict=True) if area and count < 2
    ]:
        warn(
            f"no area can be estimated: "
            f"the sample has fewer than two points mapped as {listing(thin)}"
        )
        return None
    if not mapped.any():
        warn("no area can be estimated, as this map has none")
        return None
    found = area_adjusted(confusion, mapped)
    parts = {
        "hectares": found.areas,
        "users_accuracy": found.users,
        "producers_accuracy": found.producers,
    }
    classes = [
        {"class": name, "mapped_hectares": float(mapped[code])}
        | {
            key + end: float(pairs[code, n])
            for key, pairs in parts.items()
            for n, end in enumerate(("", "_margin"))
        }
        for code, name in enumerate(names)
    ]
    overall, margin = found.overall.tolist()
    return {"overall_accuracy": overall, "overall_accuracy_margin": margin, "classes": classes}


def assessment_of(
    found: Predictions,
    names: Sequence[str],
    method: str,
    *,
    reasons: Mapping[int, str],
    mapped: Result | None,
    ordered: bool,
    probability_sample: bool = False,
) -> Assessment:
    """`reasons` says why a class has no rows here. `mapped` is the survey of the whole map."""
    distinct, positions = Classes(tuple(range(len(names))), tuple(names)).distinct()
    names = distinct.names
    found = found.merged(positions)
    reasons = {
        place: reasons[code]
        for code, place in enumerate(positions)
        if code in reasons and not (found.truth == place).any()
    }
    confusion = Confusion.of(found.truth, found.classes, len(names))
    right = found.truth == found.classes
    hectares = mapped.hectares if mapped else {}
    classes = [
        {"class": name, "rows": int(confusion.true[code])}
        | {
            "users_accuracy": float(confusion.users[code]),
            "producers_accuracy": float(confusion.producers[code]),
        }
        | {"f1": float(confusion.f1[code])}
        | ({"hectares": hectares.get(name, 0.0)} if hectares else {})
        | {"note": reasons.get(code) or ("" if confusion.assigned[code] else "never assigned")}
        for code, name in enumerate(names)
    ]
    regions = [
        {"region": name} | _part(right, found.region == code)
        for code, name in enumerate(REGION_NAMES)
        if (name in REGIONS and found.region.min() >= 0) or (found.region == code).any()
    ]
    measures = {
        "method": method,
        "rows": len(right),
        "overall_accuracy": confusion.overall,
        "balanced_accuracy": float(np.nanmean(confusion.producers)),
        "f1": float(np.nanmean(confusion.f1)),
        "kappa": confusion.kappa,
        "baseline": float(confusion.true.max() / len(right)),
        "unclassified": float((found.classes < 0).mean()),
        "classes": classes,
        "confusion": {
            "reference": list(names),
            "map": [*names, "unclassified"],
            "counts": confusion.counts.tolist(),
        },
        "regions": regions,
        "cf_bands": _cf_bands(found, right),
        "mean_rank_error": confusion.mean_rank_error if ordered else None,
        "area_adjusted": _area_adjusted(confusion, names, hectares) if probability_sample else None,
    }
    return Assessment(**without_nan(measures | _scored(found, names, mapped)), predictions=found)
