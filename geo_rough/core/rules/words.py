"""How names, values and comparisons are written in a rule, so that they read back the same."""

import json
import math
import re
from collections.abc import Sequence

from ..binning.cuts import strict_bound
from ..column import Category, spell
from ..values import typed
from .differences import difference_name, pair_in

_PRINTED_SIGNS = {">": ">", "<": "<", ">=": "≥", "<=": "≤"}
_MIRRORED_SIGNS = {">": "<", ">=": "<="}
_GRAMMAR = re.compile(
    r"""[,{}"<>=≤≥≠!]|^['“ ]| $|  | \[|\(\s*(?i:CF|weight|overrid)|"""
    r"""\b(AND|THEN|OR)\b|(?i:\bin\s*\(|\bnot$)"""
)
"""What the parser would take for a part of the rule, and not of a name."""
_PLAIN_UNIT = re.compile(r"[^\W\d][\w/²³]*|[°%]\w*")
_UNSPACED_UNITS = ("", "°", "%")
_HIGHEST_UNCERTAIN_CF = 0.99


def word_text(value: Category) -> str:
    """Return a name or a value, in quotes only where it could be misread."""
    text = spell(value)
    pair = pair_in(text)
    if pair and text == difference_name(*map(word_text, pair)):
        return text
    if not text or not text.isprintable() or _GRAMMAR.search(text):
        return _quoted(text)
    return text


def value_text(value: Category) -> str:
    """Return a value. Text is also quoted where it would read back as a number or a boolean."""
    if isinstance(value, str) and value and not isinstance(typed(value), str):
        return _quoted(str(value))
    return word_text(value)


def one_of_text(attribute: str, values: Sequence[Category]) -> str:
    """Return the words that say that an attribute has one of some values."""
    name = word_text(attribute)
    words = ", ".join(map(value_text, values))
    if len(values) == 1:
        return f"{name} = {words}"
    return f"{name} in {{{words}}}"


def comparisons(above: float | None, at_most: float | None) -> list[tuple[str, float]]:
    """Return each end of an interval as a sign and a number, the lower end first.

    A cut that lies just below a round number is compared with that number.
    """
    ends = []
    for cut, usual_sign, strict_sign in ((above, ">", ">="), (at_most, "<=", "<")):
        if cut is None:
            continue
        number = strict_bound(cut)
        if number is None:
            ends.append((usual_sign, cut))
        else:
            ends.append((strict_sign, number))
    return ends


def interval_text(
    attribute: str, ends: Sequence[tuple[str, float]], unit: str = "", *, plain: bool = False
) -> str:
    """Return the words for an interval's `comparisons`. If `plain`, ≤ and ≥ are <= and >=."""
    suffix = _unit_suffix(unit)

    def amount(number: float) -> str:
        # This is the shortest text that reads back as exactly this number.
        return spell(float(number)) + suffix

    def printed(sign: str) -> str:
        return sign if plain else _PRINTED_SIGNS[sign]

    text = word_text(attribute)
    if len(ends) == 2:
        sign, number = ends[0]
        text = f"{amount(number)} {printed(_MIRRORED_SIGNS[sign])} {text}"
    if ends:
        sign, number = ends[-1]
        text = f"{text} {printed(sign)} {amount(number)}"
    return text


def cf_text(certainty: float) -> str:
    """Return a certainty factor to two places. Only one that is exactly 1 reads as 1.00."""
    if math.isnan(certainty):
        return "n/a"
    if certainty != 1:
        certainty = min(certainty, _HIGHEST_UNCERTAIN_CF)
    return f"{certainty:.2f}"


def _unit_suffix(unit: str) -> str:
    if unit in _UNSPACED_UNITS:
        return unit
    if _PLAIN_UNIT.fullmatch(unit) and unit == word_text(unit):
        return f" {unit}"
    return f" {_quoted(unit)}"


def _quoted(text: str) -> str:
    written = json.dumps(text, ensure_ascii=False)
    # JSON leaves these characters as they are, although a line would end at them.
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", written)
