"""Rules that a person wrote or edited: as they stand, or recounted on a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from ...errors import InputError, LimitError, warn
from ...names import find_name, listing, normalize_name
from ..binning.cuts import just_below
from ..column import Column, number_in
from ..rough.table import KnowledgeTable
from ..values import typed_together
from .count import Objects
from .parse import Phrase, Sentence
from .rule import (
    COVERING_BETA,
    MAX_RULES,
    CategoryScale,
    Condition,
    Interval,
    NumericScale,
    OneOf,
    Rule,
    RuleSet,
    Scale,
)
from .scales import conditions_by_attribute, cuts_in, scale_of, used_scales, with_cuts_of


def _on_categories(name: str, phrase: Phrase, scale: CategoryScale) -> OneOf:
    if not phrase.words:
        raise InputError(f"{name!r} holds categories; write {name} = … or {name} in {{…}}")
    named = {scale.category(word, repr(name)) for word in phrase.words}
    return OneOf(name, tuple(v for v in scale.categories if (v in named) != phrase.negated))


def _on_quantity(name: str, phrase: Phrase, scale: NumericScale) -> Interval:
    if phrase.unit and phrase.unit != scale.unit:
        own = f"is in {scale.unit}" if scale.unit else "has no unit"
        raise InputError(f"{name!r} {own}, so it cannot be compared with {phrase.unit!r}")
    written = Interval(name, phrase.above, phrase.at_most)
    if not phrase.words:
        return written
    number = number_in(phrase.words[0])
    if not scale.labels and len(phrase.words) == 1 and number is not None and not phrase.negated:
        return Interval(name, just_below(number), number)
    if not scale.labels:
        raise InputError(f"{name!r} is a quantity; compare it with a number, as in {name} <= 5")
    named = {find_name(word, scale.labels, "bin", repr(name)) for word in phrase.words}
    places = [n for n, label in enumerate(scale.labels) if (label in named) != phrase.negated]
    if not 0 < len(places) < len(scale.labels) or places[-1] - places[0] >= len(places):
        raise InputError(f"the bins of {name!r} in one rule must be some that follow each other")
    edges = (None, *scale.cuts, None)
    interval = Interval(name, edges[places[0]], edges[places[-1] + 1])
    if cuts_in([written]) and written != interval:
        raise InputError(f"the bins of {name!r} differ from the numbers in [ ]; keep only one")
    return interval


def both(one: Condition, other: Condition) -> Condition:
    """Return the condition that holds where two on one attribute both do."""
    if isinstance(one, OneOf) and isinstance(other, OneOf):
        return OneOf(one.attribute, tuple(value for value in one.values if value in other.values))
    lows, highs = ([getattr(c, end) for c in (one, other)] for end in ("above", "at_most"))
    return Interval(
        one.attribute,
        max((cut for cut in lows if cut is not None), default=None),
        min((cut for cut in highs if cut is not None), default=None),
    )


def _can_hold(condition: Condition) -> bool:
    if isinstance(condition, OneOf):
        return bool(condition.values)
    return None in (condition.above, condition.at_most) or condition.above < condition.at_most  # type: ignore[operator]


def _rules(
    sentences: Sequence[Sentence],
    scales: Mapping[str, Scale],
    concludes: Callable[[str], tuple[int, ...]],
    totals: tuple[int, ...],
) -> list[Rule]:
    if len(sentences) > MAX_RULES:
        raise LimitError(f"it has more than the limit of {MAX_RULES:,} rules")
    known: dict[Phrase, Condition] = {}

    def condition_of(phrase: Phrase) -> Condition:
        name = find_name(str(phrase.name), scales, "attribute", "the model")
        if isinstance(scale := scales[name], CategoryScale):
            return _on_categories(name, phrase, scale)
        return _on_quantity(name, phrase, scale)

    rules = []
    for number, sentence in enumerate(sentences, 1):
        premise: dict[str, Condition] = {}
        try:
            for phrase in sentence.phrases:
                new = known.get(phrase) or known.setdefault(phrase, condition_of(phrase))
                old = premise.get(new.attribute)
                premise[new.attribute] = new = new if old is None else both(old, new)
                if not _can_hold(new):
                    raise InputError(f"no value of {new.attribute!r} meets this rule")
            decision = concludes(sentence.decision)
        except InputError as error:
            raise InputError(f"line {sentence.line}: {error}") from None
        stated = 1.0 if sentence.cf is None else sentence.cf
        rules.append(
            Rule(number, tuple(premise.values()), decision, totals, totals, stated, sentence.votes)
        )
    return rules


def _guessed_scale(phrases: Sequence[Phrase]) -> Scale:
    if any(phrase.negated for phrase in phrases):
        raise InputError(f"write the values that {phrases[0].name!r} may have, not those it lacks")
    if all(phrase.above is None and phrase.at_most is None for phrase in phrases):
        words = [word for phrase in phrases for word in phrase.words]
        return CategoryScale(Column.of(typed_together(words)).categories or ())
    unit = next((phrase.unit for phrase in phrases if phrase.unit), "")
    return NumericScale((), (), 0.0, 0.0, str(unit))


def _first_spellings(words: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for word in words:
        spellings.setdefault(normalize_name(word), word)
    return list(spellings.values())


def rule_base(sentences: Sequence[Sentence]) -> RuleSet:
    """With no table, each rule has the CF that it states, or else 1, and gaps count in cuts."""
    by_name: dict[str, list[Phrase]] = {}
    for phrase in dict.fromkeys(phrase for each in sentences for phrase in each.phrases):
        numeric = phrase.above is not None or phrase.at_most is not None
        by_name.setdefault(normalize_name(phrase.name), []).append(phrase)
        if numeric and phrase.words:
            # Bin names mean nothing without their model, but their numbers do.
            sentences = [_without_words(each, phrase) for each in sentences]
    scales = {str(phrases[0].name): _guessed_scale(phrases) for phrases in by_name.values()}
    labels = _first_spellings(sentence.decision for sentence in sentences)
    decisions = Column.of(typed_together(labels))
    classes = decisions.categories or ()
    codes = dict(zip(labels, decisions.values.tolist(), strict=True))
    nothing = (0,) * len(classes)
    rules = _rules(sentences, scales, lambda w: (codes[find_name(w, codes, "", "")],), nothing)
    for name, conditions in conditions_by_attribute(rules).items():
        if isinstance(scale := scales[name], NumericScale):
            cuts = tuple(sorted(cuts_in(conditions)))
            shares = tuple(round(n / (len(cuts) + 1), 4) for n in range(1, len(cuts) + 1))
            scales[name] = replace(scale, cuts=cuts, shares=shares, low=cuts[0], high=cuts[-1])
    return RuleSet(tuple(rules), classes, scales, COVERING_BETA)


def _without_words(sentence: Sentence, phrase: Phrase) -> Sentence:
    if phrase not in sentence.phrases:
        return sentence
    phrases = (replace(each, words=()) if each == phrase else each for each in sentence.phrases)
    return replace(sentence, phrases=tuple(phrases))


def recounted(sentences: Sequence[Sentence], table: KnowledgeTable, like: RuleSet) -> RuleSet:
    """In the order written, with counts from the table. `like` has the classes and old scales."""
    scales = {name: scale_of(table, name, None) for name in table.columns}
    for name, old in like.scales.items():
        if isinstance(old, NumericScale) and isinstance(new := scales[name], NumericScale):
            scales[name] = replace(new, cuts=old.cuts, labels=old.labels)
        elif isinstance(old, CategoryScale):
            values = dict.fromkeys((*old.categories, *(table.columns[name].categories or ())))
            scales[name] = replace(
                old,
                categories=tuple(values),
                labels=old.labels * (len(values) == len(old.categories)),
            )
    objects = Objects(table)
    rules = [
        replace(rule, counts=objects.counts(objects.meeting(rule.conditions)), stated=None)
        for rule in _rules(sentences, scales, like.concluded_by, objects.totals)
    ]
    if idle := [rule.id for rule in rules if not sum(rule.counts)]:
        warn(f"no training row meets rule {listing(idle)}, so it has no CF")
    if wrong := [rule.id for rule in rules if sum(rule.counts) and not rule.support]:
        warn(f"rule {listing(wrong)} is wrong on every training row that meets it")
    in_order = with_cuts_of(rules, {name: scales[name] for name in sorted(scales)})
    return replace(
        like, rules=tuple(rules), scales=used_scales(rules, table, in_order, like.scales)
    )
