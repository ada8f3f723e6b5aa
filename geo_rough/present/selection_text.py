"""How a reduct and the number of rules were chosen, as lines of a model's summary."""

from collections.abc import Sequence

from ..core.learn.choose.copies import ADDS_NOTHING
from ..core.learn.selection import CurvePoint, Selection
from ..names import listing

_LISTED_NAMES = 12
_LISTED_POINTS = 20


def selection_lines(selection: Selection, reduct: Sequence[str]) -> dict[str, str]:
    """Return the reasons for dropping, the curve by attributes, and what the folds chose."""
    lines = {"Dropped": _dropped_text(selection)}
    if selection.folds:
        lines["Held out"] = f"{_curve_text(selection.by_attributes)} attributes, on a few rules"
        counts = {name: selection.chosen_in.get(name, 0) for name in reduct} | selection.chosen_in
        commonest_first = sorted(counts, key=lambda name: -counts[name])
        chosen = listing((f"{name} {counts[name]}" for name in commonest_first), _LISTED_NAMES)
        lines["Chosen"] = f"of {selection.folds} folds: {chosen}"
    return lines


def _dropped_text(selection: Selection) -> str:
    dropped = selection.dropped
    parts = []
    idle = [name for name, reason in dropped.items() if reason == ADDS_NOTHING]
    others = [f"{name} ({reason})" for name, reason in dropped.items() if reason != ADDS_NOTHING]
    if others:
        parts.append(listing(others, _LISTED_NAMES))
    if idle:
        each = "each " if len(idle) > 1 else ""
        parts.append(f"{listing(idle, _LISTED_NAMES)} ({each}{ADDS_NOTHING})")
    return "; ".join(parts)


def _curve_text(points: Sequence[CurvePoint]) -> str:
    return listing((f"{point.accuracy:.1%} with {point.size}" for point in points), _LISTED_POINTS)
