"""Rules from sentences: those that `text.py` prints, and the same typed on a plain keyboard."""

import json
import re
from dataclasses import dataclass

from ...errors import InputError
from ..binning.cuts import just_below
from ..values import Quoted

_NUMBER = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_AMOUNT = rf"({_NUMBER})\s*([^\s\d<>=≤≥.,][^<>=≤≥]*?)?"
_SIGN = r"(<=|>=|≤|≥|<|>)"
_NAME = r"([^<>=≤≥!≠{}]+?)"
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_RULE = re.compile(r"(?:\w+[.:)]\s*)?(if)\s(.+)\sthen\s(.+)", re.IGNORECASE)
_MEASURES = re.compile(r"\(\s*CF\s*[=:]?\s*(\d*[.,]?\d+(?=[\s,)])|n/a)[^()]*\)$", re.IGNORECASE)
_BETWEEN = re.compile(rf"{_AMOUNT}\s*(<=|≤|<)\s*{_NAME}\s*(<=|≤|<)\s*{_AMOUNT}")
_COMPARED = re.compile(rf"{_NAME}\s*{_SIGN}\s*{_AMOUNT}")
_AMONG = re.compile(rf"{_NAME}\s(not\s+)?in\s*[{{(](.*)[}})]", re.IGNORECASE)
_EQUAL = re.compile(rf"{_NAME}\s*(==?|!=|≠|<>)\s*([^<>=≤≥]+)")
_GARBLED_SIGNS = ("Γë", "â‰", "Ôë")
"""How the UTF-8 of ≤ and ≥ begins in code pages 437, 1252 and 850."""
_LONGEST_LINE = 1_000_000
_LONGEST_COMPARISON = 400


@dataclass(frozen=True)
class Phrase:
    """One condition as written: some words, an interval, or bin names and their interval."""

    name: str
    words: tuple[str, ...] = ()
    negated: bool = False
    above: float | None = None
    at_most: float | None = None
    unit: str = ""


@dataclass(frozen=True)
class Sentence:
    line: int
    phrases: tuple[Phrase, ...]
    target: str | None
    decision: str
    cf: float | None
    votes: int = 1


def read_sentences(text: str) -> list[Sentence]:
    """A rule to a line. Empty lines, and those that start with #, are skipped."""
    sentences, phrases = [], dict[str, Phrase]()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            try:
                sentences.append(_Line(line, phrases).sentence(number))
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
    if not sentences:
        raise InputError("it has no rules; write one to a line, as in IF road <= 100 THEN town")
    return sentences


class _Line:
    def __init__(self, line: str, phrases: dict[str, Phrase]) -> None:
        if len(line) > _LONGEST_LINE:
            raise InputError(f"it is longer than the limit of {_LONGEST_LINE:,} characters")
        self._quoted: list[str] = []
        self._known = phrases
        # Quoted text is set aside, so that no word or sign in it is taken for grammar.
        text = _QUOTED.sub(self._set_aside, line.replace("\0", ""))
        self._text = " ".join(text.split())

    def _set_aside(self, match: re.Match[str]) -> str:
        try:
            self._quoted.append(json.loads(match[0], strict=False))
        except ValueError:
            raise InputError(f"{match[0][:60]} has a lone backslash; write it as \\\\") from None
        return f"\0{len(self._quoted) - 1}\0"

    def _word(self, text: str) -> str:
        text = text.strip()
        is_quoted = re.fullmatch(r"\0\d+\0", text) is not None
        if len(text) > 1 and text[0] + text[-1] in ("''", "“”"):
            text = text[1:-1]
        word = re.sub(r"\0(\d+)\0", lambda match: self._quoted[int(match[1])], text)
        return Quoted(word) if is_quoted else word

    def sentence(self, number: int) -> Sentence:
        rule = _RULE.fullmatch(self._text)
        if rule is None:
            raise InputError(f"{self._word(self._text)[:80]!r} is not of the form IF … THEN …")
        # Beside capital keywords, a small "and" belongs to a name such as "trees and shrubs".
        premise, decision = rule[2], rule[3]
        if rule[1].isupper() and " THEN " in self._text:
            premise, _, decision = self._text[rule.start(2) :].rpartition(" THEN ")
        parts = [
            piece
            for part in premise.split(" AND ")
            for piece in (
                re.split(r"(?i) and ", part) if len(re.findall(r"[<>=≤≥{]+", part)) > 1 else [part]
            )
        ]
        measures = _MEASURES.search(decision)
        if not measures and re.search(r"(?i)\(\s*CF\b", decision):
            raise InputError(
                "end the rule with its CF, as in (CF 0.9); a comment takes its own line"
            )
        cf = (
            float(measures[1].replace(",", ".")) if measures and measures[1][-1].isdigit() else None
        )
        if cf is not None and not 0 < cf <= 1 and "," not in measures[0]:  # type: ignore[index]
            raise InputError(f"a CF is above 0 and at most 1, unlike {cf:g}")
        target, _, label = decision[: measures.start() if measures else None].rpartition("=")
        votes = re.search(r" ([1-9]\d{0,2}) votes?\)", measures[0]) if measures else None
        phrases = tuple(map(self._remembered, parts))
        return Sentence(
            number,
            phrases,
            self._word(target) or None,
            self._word(label),
            cf,
            int(votes[1]) if votes else 1,
        )

    def _remembered(self, text: str) -> Phrase:
        if "\0" in text:
            return self._phrase(text)
        if text not in self._known:
            self._known[text] = self._phrase(text)
        return self._known[text]

    def _phrase(self, text: str) -> Phrase:
        if re.search(r" OR ", text):
            raise InputError("a rule has no OR; write two rules, or NAME in {a, b}")
        named, bracket, numbers = text.removesuffix("]").rpartition(" [")
        if bracket and (interval := self._interval(numbers)) and (words := self._words(named)):
            ends = interval.above, interval.at_most
            return Phrase(words.name, words.words, words.negated, *ends, interval.unit)
        if phrase := self._interval(text) or self._words(text):
            return phrase
        if any(sign in text for sign in _GARBLED_SIGNS):
            raise InputError(
                "its ≤ or ≥ was garbled by a shell's >; write the file with `rules -o`"
            )
        raise InputError(
            f"cannot read the condition {self._word(text)[:80]!r}; write it as in road <= 100, "
            "2.5 < slope <= 15, soil = clay or soil in {clay, loam}"
        )

    def _words(self, text: str) -> Phrase | None:
        if among := _AMONG.fullmatch(text):
            words = tuple(map(self._word, among[3].split(",")))
            return Phrase(self._word(among[1]), words, bool(among[2]))
        if equal := _EQUAL.fullmatch(text):
            return Phrase(self._word(equal[1]), (self._word(equal[3]),), equal[2][0] != "=")
        return None

    def _interval(self, text: str) -> Phrase | None:
        if len(text) > _LONGEST_COMPARISON:
            return None
        if between := _BETWEEN.fullmatch(text):
            low, _, first, name, second, high, unit = between.groups()
            above, at_most = _cut(low, first != "<"), _cut(high, second == "<")
            return Phrase(self._word(name), (), False, above, at_most, self._word(unit or ""))
        if compared := _COMPARED.fullmatch(text):
            name, sign, amount, unit = compared.groups()
            cut = _cut(amount, sign in ("<", ">=", "≥"))
            ends = (cut, None) if sign[0] in ">≥" else (None, cut)
            return Phrase(self._word(name), (), False, ends[0], ends[1], self._word(unit or ""))
        return None


def _cut(text: str, below_it: bool) -> float:
    """Intervals are closed on the right, so < 5 is ≤ the number just below 5."""
    number = float(text.replace("−", "-"))
    if not abs(number) < 1e300:
        raise InputError(f"{text} is too large a number")
    return just_below(number) if below_it else number
