"""Rules that a person wrote or edited: as they stand, or recounted on a table."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from ...errors import InputError, LimitError, warn
from ...names import find_name, listing, normalize_name
from ..binning.cuts import just_below
from ..column import Column, number_in
from ..rough.table import KnowledgeTable
from ..values import typed_together
from .count import Objects
from .differences import difference, difference_name, pair_in
from .parse import Phrase, Sentence
from .rule import (
    COVERING_BETA,
    MAX_RULES,
    TEXTBOOK_REACH,
    CategoryScale,
    Condition,
    Interval,
    NumericScale,
    OneOf,
    Rule,
    RuleSet,
    Scale,
)
from .scales import (
    SHARE_DIGITS,
    condition_on,
    conditions_by_attribute,
    cuts_in,
    scale_of,
    used_scales,
    with_cuts_of,
)


def rule_base(sentences: Sequence[Sentence]) -> RuleSet:
    """Return written rules as they stand, with no table behind them.

    Each rule has the CF that it states, or else 1. Gaps are measured in cuts, as if every bin held
    as many rows.
    """
    by_attribute: dict[str, list[Phrase]] = {}
    for phrase in dict.fromkeys(phrase for sentence in sentences for phrase in sentence.phrases):
        by_attribute.setdefault(normalize_name(phrase.name), []).append(phrase)
        if phrase.has_numbers and phrase.words:
            # Bin names mean nothing without their model, but their numbers do.
            sentences = [_without_words(sentence, phrase) for sentence in sentences]
    scales = {str(phrases[0].name): _guessed_scale(phrases) for phrases in by_attribute.values()}

    labels = _first_spellings(sentence.decision for sentence in sentences)
    decisions = Column.of(typed_together(labels))
    classes = decisions.categories or ()
    codes = dict(zip(labels, decisions.values.tolist(), strict=True))

    def concluded_by(words: str) -> tuple[int, ...]:
        return (codes[find_name(words, codes, "", "")],)

    rules = _compiled(sentences, scales, concluded_by, totals=(0,) * len(classes))
    for name, conditions in conditions_by_attribute(rules).items():
        scale = scales[name]
        if isinstance(scale, NumericScale):
            scales[name] = _with_even_bins(scale, tuple(sorted(cuts_in(conditions))))
    if not _are_weighted(sentences):
        return RuleSet(tuple(rules), classes, scales, COVERING_BETA, reach=TEXTBOOK_REACH)
    for sentence in sentences:
        if sentence.weight is None and not sentence.overrides:
            raise InputError(
                f"line {sentence.line}: these rules vote, so this one needs a weight too, as in "
                "(weight 1.5); or let `recount` fit them all"
            )
    return RuleSet(tuple(rules), classes, scales, COVERING_BETA, decider="weighted")


def recounted(sentences: Sequence[Sentence], table: KnowledgeTable, like: RuleSet) -> RuleSet:
    """Return written rules in their order, with their counts on a table.

    `like` is the rule set that they replace, which gives the classes and the old scales. Their
    weights are those that they state, if any.
    """
    own_names = set(table.columns)
    table = _with_differences(table, sentences)
    scales = {name: scale_of(table, name, None) for name in table.columns}
    for name, old in like.scales.items():
        if name in scales:
            scales[name] = _carried_over(old, scales[name], table.columns[name])
    objects = Objects(table)
    rules = [
        replace(rule, counts=objects.counts(objects.meeting(rule.conditions)), stated=None)
        for rule in _compiled(sentences, scales, like.concluded_by, objects.totals)
    ]
    _warn_of_useless(rules)
    in_order = with_cuts_of(rules, {name: scales[name] for name in sorted(scales)})
    used = used_scales(rules, table, in_order, like.scales)
    for name, scale in used.items():
        if name not in own_names and isinstance(scale, NumericScale):
            used[name] = replace(scale, pair=pair_in(name))
    decider = like.decider
    if _are_weighted(sentences):
        if like.deciding.ordered:
            raise InputError(
                "rules on ordered classes do not vote; leave out weights and overrides"
            )
        decider = "weighted"
    elif like.deciding.weighted:
        decider = "first"
    return replace(like, rules=tuple(rules), scales=used, decider=decider)


def _are_weighted(sentences: Iterable[Sentence]) -> bool:
    return any(sentence.weight or sentence.overrides for sentence in sentences)


def _with_differences(table: KnowledgeTable, sentences: Iterable[Sentence]) -> KnowledgeTable:
    """Return the table with a column for each normalized difference that the rules name."""
    columns = dict(table.columns)
    quantities = [name for name, column in columns.items() if column.categories is None]
    lines = {
        str(phrase.name): sentence.line for sentence in sentences for phrase in sentence.phrases
    }
    for name, line in lines.items():
        if name not in table.columns and pair_in(name):
            try:
                pair = [
                    find_name(band, quantities, "quantity", "the model") for band in pair_in(name)
                ]
            except InputError as error:
                raise InputError(f"line {line}: {error}") from None
            columns[difference_name(*pair)] = difference(*(columns[band] for band in pair))
    return replace(table, columns=columns)


def both(one: Condition, other: Condition) -> Condition:
    """Return the condition that holds where two on one attribute both do."""
    if isinstance(one, OneOf) and isinstance(other, OneOf):
        return OneOf(one.attribute, tuple(value for value in one.values if value in other.values))
    if isinstance(one, Interval) and isinstance(other, Interval):
        lows = [cut for cut in (one.above, other.above) if cut is not None]
        highs = [cut for cut in (one.at_most, other.at_most) if cut is not None]
        return Interval(one.attribute, max(lows, default=None), min(highs, default=None))
    raise TypeError(f"{one} and {other} are conditions of two kinds")


def _compiled(
    sentences: Sequence[Sentence],
    scales: Mapping[str, Scale],
    concluded_by: Callable[[str], tuple[int, ...]],
    totals: tuple[int, ...],
) -> list[Rule]:
    """Return a rule for each sentence, with the CF that it states."""
    if len(sentences) > MAX_RULES:
        raise LimitError(f"it has more than the limit of {MAX_RULES:,} rules")

    @functools.cache
    def condition_of(phrase: Phrase) -> Condition:
        name = find_name(str(phrase.name), scales, "attribute", "the model")
        scale = scales[name]
        if isinstance(scale, CategoryScale):
            return _on_categories(name, phrase, scale)
        return _on_quantity(name, phrase, scale)

    rules = []
    for number, sentence in enumerate(sentences, 1):
        try:
            conditions = _one_for_each_attribute(map(condition_of, sentence.phrases))
            concludes = concluded_by(sentence.decision)
        except InputError as error:
            raise InputError(f"line {sentence.line}: {error}") from None
        stated = 1.0 if sentence.cf is None else sentence.cf
        rule = Rule(
            id=number,
            conditions=conditions,
            concludes=concludes,
            counts=totals,
            totals=totals,
            stated=stated,
            votes=sentence.votes,
            weight=None if sentence.overrides else sentence.weight,
            overrides=sentence.overrides,
        )
        rules.append(rule)
    return rules


def _one_for_each_attribute(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    premise: dict[str, Condition] = {}
    for condition in conditions:
        name = condition.attribute
        premise[name] = both(premise[name], condition) if name in premise else condition
        if not _can_hold(premise[name]):
            raise InputError(f"no value of {name!r} meets this rule")
    return tuple(premise.values())


def _can_hold(condition: Condition) -> bool:
    if isinstance(condition, OneOf):
        return bool(condition.values)
    if condition.above is None or condition.at_most is None:
        return True
    return condition.above < condition.at_most


def _on_categories(name: str, phrase: Phrase, scale: CategoryScale) -> OneOf:
    if not phrase.words:
        raise InputError(f"{name!r} holds categories; write {name} = … or {name} in {{…}}")
    named = {scale.category(word, repr(name)) for word in phrase.words}
    accepted = set(scale.categories) - named if phrase.negated else named
    return OneOf(name, tuple(value for value in scale.categories if value in accepted))


def _on_quantity(name: str, phrase: Phrase, scale: NumericScale) -> Condition:
    if phrase.unit and phrase.unit != scale.unit:
        own_unit = f"is in {scale.unit}" if scale.unit else "has no unit"
        raise InputError(f"{name!r} {own_unit}, so it cannot be compared with {phrase.unit!r}")
    written = Interval(name, phrase.above, phrase.at_most)
    if not phrase.words:
        return written
    if scale.labels:
        interval = _on_named_bins(name, phrase, scale)
        if phrase.has_numbers and written != interval:
            raise InputError(f"the bins of {name!r} differ from the numbers in [ ]; keep only one")
        return interval
    number = number_in(phrase.words[0])
    if number is None or len(phrase.words) > 1 or phrase.negated:
        raise InputError(f"{name!r} is a quantity; compare it with a number, as in {name} <= 5")
    return Interval(name, just_below(number), number)


def _on_named_bins(name: str, phrase: Phrase, scale: NumericScale) -> Condition:
    named = {find_name(word, scale.labels, "bin", repr(name)) for word in phrase.words}
    accepted = set(scale.labels) - named if phrase.negated else named
    bins = [place for place, label in enumerate(scale.labels) if label in accepted]
    some_but_not_all = 0 < len(bins) < len(scale.labels)
    if not some_but_not_all or bins[-1] - bins[0] >= len(bins):
        raise InputError(f"the bins of {name!r} in one rule must be some that follow each other")
    return condition_on(name, scale, bins)


def _guessed_scale(phrases: Sequence[Phrase]) -> Scale:
    """Return the scale that the phrases on one attribute imply. A quantity's has no cuts yet."""
    if any(phrase.negated for phrase in phrases):
        raise InputError(f"write the values that {phrases[0].name!r} may have, not those it lacks")
    if not any(phrase.has_numbers for phrase in phrases):
        words = [word for phrase in phrases for word in phrase.words]
        return CategoryScale(Column.of(typed_together(words)).categories or ())
    unit = next((phrase.unit for phrase in phrases if phrase.unit), "")
    return NumericScale((), (), 0.0, 0.0, str(unit), pair=pair_in(phrases[0].name))


def _with_even_bins(scale: NumericScale, cuts: tuple[float, ...]) -> NumericScale:
    bin_count = len(cuts) + 1
    shares = tuple(round(below / bin_count, SHARE_DIGITS) for below in range(1, bin_count))
    return replace(scale, cuts=cuts, shares=shares, low=cuts[0], high=cuts[-1])


def _first_spellings(words: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for word in words:
        spellings.setdefault(normalize_name(word), word)
    return list(spellings.values())


def _without_words(sentence: Sentence, target: Phrase) -> Sentence:
    """Return the sentence with only the numbers of one phrase, wherever it has that phrase."""
    if target not in sentence.phrases:
        return sentence
    phrases = tuple(
        replace(phrase, words=()) if phrase == target else phrase for phrase in sentence.phrases
    )
    return replace(sentence, phrases=phrases)


def _carried_over(old: Scale, new: Scale, column: Column) -> Scale:
    """Return a table's scale with the bins of the old rules. A new category drops the names."""
    if isinstance(old, CategoryScale):
        categories = tuple(dict.fromkeys((*old.categories, *(column.categories or ()))))
        labels = old.labels if len(categories) == len(old.categories) else ()
        return replace(old, categories=categories, labels=labels)
    if isinstance(new, NumericScale):
        return replace(new, cuts=old.cuts, labels=old.labels)
    return new


def _warn_of_useless(rules: Sequence[Rule]) -> None:
    idle = [rule.id for rule in rules if not sum(rule.counts)]
    if idle:
        warn(f"no training row meets rule {listing(idle)}, so it has no CF")
    wrong = [rule.id for rule in rules if sum(rule.counts) and not rule.support]
    if wrong:
        warn(f"rule {listing(wrong)} is wrong on every training row that meets it")
