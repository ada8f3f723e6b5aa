"""Rules from sentences: those that `format.py` prints, and the same typed on a plain keyboard."""

import json
import re
from dataclasses import dataclass, replace

from ...errors import InputError
from ..binning.cuts import just_below
from ..values import Quoted
from .differences import difference_name, pair_in
from .rule import LEAST_WEIGHT, MAX_WEIGHT

_NUMBER = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_AMOUNT = rf"({_NUMBER})\s*([^\s\d<>=≤≥.,][^<>=≤≥]*?)?"
_SIGN = r"(<=|>=|≤|≥|<|>)"
_NAME = r"([^<>=≤≥!≠{}]+?)"
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_RULE = re.compile(
    r"(?:\w+[.:)]\s*)?(?P<if>if)\s(?P<premise>.+)\sthen\s(?P<decision>.+)", re.IGNORECASE
)
_MEASURES_START = re.compile(
    r"\(\s*(CF\b|CF\d|weight\s*[=:]?\s*[-−\d.]|overrides?\b)", re.IGNORECASE
)
_CF = re.compile(r"\bCF\s*[=:]?\s*(\d*[.,]?\d+(?=[\s,)])|n/a)?", re.IGNORECASE)
_WEIGHT = re.compile(r"\bweight\s*[=:]?\s*(\d*[.,]?\d+(?=[\s,)]))?", re.IGNORECASE)
_OVERRIDES = re.compile(r"\boverrides?\b", re.IGNORECASE)
_BETWEEN = re.compile(rf"{_AMOUNT}\s*(<=|≤|<)\s*{_NAME}\s*(<=|≤|<)\s*{_AMOUNT}")
_COMPARED = re.compile(rf"{_NAME}\s*{_SIGN}\s*{_AMOUNT}")
_AMONG = re.compile(rf"{_NAME}\s(not\s+)?in\s*[{{(](.*)[}})]", re.IGNORECASE)
_EQUAL = re.compile(rf"{_NAME}\s*(==?|!=|≠|<>)\s*([^<>=≤≥]+)")
_GARBLED_SIGNS = ("Γë", "â‰", "Ôë")
"""How the UTF-8 of ≤ and ≥ begins in code pages 437, 1252 and 850."""
_MEASURES_HINT = "end the rule with its CF, as in (CF 0.9); a comment takes its own line"
_LONGEST_LINE = 1_000_000
_LONGEST_COMPARISON = 400
_LARGEST_NUMBER = 1e300


@dataclass(frozen=True)
class Phrase:
    """One condition as written: some words, an interval, or bin names and their interval.

    Attributes
    ----------
    name : str
        The attribute.
    words : tuple of str
        The categories or the bins that are named.
    negated : bool
        Whether the value must be none of the `words`.
    above, at_most : float or None
        The ends of the interval.
    unit : str
        The unit that follows the numbers.
    """

    name: str
    words: tuple[str, ...] = ()
    negated: bool = False
    above: float | None = None
    at_most: float | None = None
    unit: str = ""

    @property
    def has_numbers(self) -> bool:
        """Whether the attribute is compared with a number."""
        return self.above is not None or self.at_most is not None


@dataclass(frozen=True)
class Sentence:
    """One rule as written.

    Attributes
    ----------
    line : int
        The number of its line, from 1.
    phrases : tuple of Phrase
        Its conditions.
    target : str or None
        The name before the class, as in `THEN cover = forest`.
    decision : str
        The words for the class.
    cf : float or None
        The certainty factor that it states.
    votes : int
        The votes that it states.
    weight : float or None
        The weight that it states.
    overrides : bool
        Whether it is marked to override the vote.
    """

    line: int
    phrases: tuple[Phrase, ...]
    target: str | None
    decision: str
    cf: float | None
    votes: int = 1
    weight: float | None = None
    overrides: bool = False


def read_sentences(text: str) -> list[Sentence]:
    """Return the rule on each line. Empty lines, and those that start with #, are skipped."""
    sentences = []
    known_phrases: dict[str, Phrase] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        try:
            sentences.append(_Line(line, known_phrases).sentence(number))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if not sentences:
        raise InputError("it has no rules; write one to a line, as in IF road <= 100 THEN town")
    return sentences


class _Line:
    """Reads one line. `known_phrases` is shared by all lines, as rules repeat their conditions."""

    def __init__(self, line: str, known_phrases: dict[str, Phrase]) -> None:
        if len(line) > _LONGEST_LINE:
            raise InputError(f"it is longer than the limit of {_LONGEST_LINE:,} characters")
        self._quoted: list[str] = []
        self._known_phrases = known_phrases
        # Quoted text is set aside, so that no word or sign in it is taken for grammar.
        text = _QUOTED.sub(self._set_aside, line.replace("\0", ""))
        self._text = " ".join(text.split())

    def _set_aside(self, match: re.Match[str]) -> str:
        """Keep a quoted text, and return its number between two null characters."""
        try:
            self._quoted.append(json.loads(match[0], strict=False))
        except ValueError:
            raise InputError(f"{match[0][:60]} has a lone backslash; write it as \\\\") from None
        return f"\0{len(self._quoted) - 1}\0"

    def _word(self, text: str) -> str:
        """Return a name or a value without its quotes, and with what was set aside put back."""
        text = text.strip()
        is_quoted = re.fullmatch(r"\0\d+\0", text) is not None
        if len(text) > 1 and text[0] + text[-1] in ("''", "“”"):
            text = text[1:-1]
        word = re.sub(r"\0(\d+)\0", lambda match: self._quoted[int(match[1])], text)
        return Quoted(word) if is_quoted else word

    def sentence(self, number: int) -> Sentence:
        """Return the rule on this line, whose number is given."""
        premise, conclusion = self._halves()
        decision, measures = _split_measures(conclusion)
        target, _, label = decision.rpartition("=")
        phrases = tuple(map(self._remembered_phrase, _split_premise(premise)))
        stated_votes = re.search(r" ([1-9]\d{0,2}) votes?\)", measures)
        return Sentence(
            line=number,
            phrases=phrases,
            target=self._word(target) or None,
            decision=self._word(label),
            cf=_stated_cf(measures),
            votes=int(stated_votes[1]) if stated_votes else 1,
            weight=_stated_weight(measures),
            overrides=_OVERRIDES.search(measures) is not None,
        )

    def _halves(self) -> tuple[str, str]:
        """Return the text between IF and THEN, and the text after THEN."""
        rule = _RULE.fullmatch(self._text)
        if rule is None:
            raise InputError(f"{self._word(self._text)[:80]!r} is not of the form IF … THEN …")
        # Beside capital keywords, a small "then" belongs to a name.
        if rule["if"].isupper() and " THEN " in self._text:
            premise, _, conclusion = self._text[rule.start("premise") :].rpartition(" THEN ")
            return premise, conclusion
        return rule["premise"], rule["decision"]

    def _remembered_phrase(self, text: str) -> Phrase:
        # What was set aside is numbered within its line, so it means nothing on another.
        if "\0" in text:
            return self._phrase(text)
        if text not in self._known_phrases:
            self._known_phrases[text] = self._phrase(text)
        return self._known_phrases[text]

    def _phrase(self, text: str) -> Phrase:
        if " OR " in text:
            raise InputError("a rule has no OR; write two rules, or NAME in {a, b}")
        phrase = self._named_bins(text) or self._interval(text) or self._words(text)
        if phrase:
            return phrase
        if any(sign in text for sign in _GARBLED_SIGNS):
            raise InputError(
                "its ≤ or ≥ was garbled by a shell's >; write the file with `rules -o`"
            )
        raise InputError(
            f"cannot read the condition {self._word(text)[:80]!r}; write it as in road <= 100, "
            "2.5 < slope <= 15, soil = clay or soil in {clay, loam}"
        )

    def _named_bins(self, text: str) -> Phrase | None:
        """Read bin names with their numbers, as in `slope = flat [slope <= 2]`."""
        names, bracket, numbers = text.removesuffix("]").rpartition(" [")
        interval = self._interval(numbers) if bracket else None
        if interval is None:
            return None
        words = self._words(names)
        if words is None:
            return None
        return replace(words, above=interval.above, at_most=interval.at_most, unit=interval.unit)

    def _words(self, text: str) -> Phrase | None:
        """Read `soil in {clay, loam}` or `soil = clay`, or the negation of either."""
        if among := _AMONG.fullmatch(text):
            name, negation, values = among.groups()
            words = tuple(map(self._word, values.split(",")))
            return Phrase(self._word(name), words, negated=bool(negation))
        if equal := _EQUAL.fullmatch(text):
            name, sign, value = equal.groups()
            return Phrase(self._word(name), (self._word(value),), negated=sign not in ("=", "=="))
        return None

    def _interval(self, text: str) -> Phrase | None:
        """Read `2 < slope <= 15` or `slope > 2`."""
        if len(text) > _LONGEST_COMPARISON:
            return None
        above = None
        at_most = None
        if between := _BETWEEN.fullmatch(text):
            low, _, low_sign, name, high_sign, high, unit = between.groups()
            above = _cut(low, below_it=low_sign != "<")
            at_most = _cut(high, below_it=high_sign == "<")
        elif compared := _COMPARED.fullmatch(text):
            name, sign, amount, unit = compared.groups()
            if sign in (">", ">=", "≥"):
                above = _cut(amount, below_it=sign != ">")
            else:
                at_most = _cut(amount, below_it=sign == "<")
        else:
            return None
        # A difference may be typed with other spaces, or in capitals.
        if pair := pair_in(name):
            name = difference_name(*pair)
        return Phrase(self._word(name), above=above, at_most=at_most, unit=self._word(unit or ""))


def _split_premise(premise: str) -> list[str]:
    """Return the text of each condition.

    A small "and" parts two conditions only among several comparisons. Otherwise it belongs to a
    name such as "trees and shrubs".
    """
    conditions = []
    for part in premise.split(" AND "):
        if len(re.findall(r"[<>=≤≥{]+", part)) > 1:
            conditions += re.split(r"(?i) and ", part)
        else:
            conditions.append(part)
    return conditions


def _split_measures(conclusion: str) -> tuple[str, str]:
    """Return the decision in the text after THEN, and the measures in brackets that follow it."""
    start = _MEASURES_START.search(conclusion)
    if start is None:
        return conclusion, ""
    measures = conclusion[start.start() :]
    # A mark may be added in brackets of its own.
    if not re.fullmatch(r"(?i)\([^()]*\)( ?\(overrides?\))?", measures):
        raise InputError(_MEASURES_HINT)
    return conclusion[: start.start()], measures


def _stated_cf(measures: str) -> float | None:
    stated = _CF.search(measures)
    if stated and not stated[1]:
        raise InputError(_MEASURES_HINT)
    if not stated or not stated[1][-1].isdigit():
        return None
    cf = float(stated[1].replace(",", "."))
    # A rule that was printed with its count may have a CF of 0.
    if not 0 < cf <= 1 and "," not in measures:
        raise InputError(f"a CF is above 0 and at most 1, unlike {cf:g}")
    return cf


def _stated_weight(measures: str) -> float | None:
    stated = _WEIGHT.search(measures)
    if not stated:
        return None
    weight = float(stated[1].replace(",", ".")) if stated[1] else 0
    if not LEAST_WEIGHT <= weight <= MAX_WEIGHT:
        raise InputError(f"a weight is a number from {LEAST_WEIGHT} to {MAX_WEIGHT}")
    return round(weight, 2)


def _cut(text: str, *, below_it: bool) -> float:
    """Return the cut at a number, or just below it.

    Intervals are closed on the right, so < 5 is ≤ the number just below 5.
    """
    number = float(text.replace("−", "-"))
    if not abs(number) < _LARGEST_NUMBER:
        raise InputError(f"{text} is too large a number")
    return just_below(number) if below_it else number
