"""Models from rules that a person wrote or edited."""

from pathlib import Path

from ...core.rules.compile import rule_base
from ...core.rules.parse import Sentence, read_sentences
from ...core.rules.rule import CategoryScale, RuleSet
from ...errors import InputError, ModelError
from ...paths import read_text
from ...spatial.kinds import Field
from .model import Model, Record

MAX_BYTES = 256 << 20


def sentences_in(path: Path) -> list[Sentence]:
    """Read the rules in a text file."""
    text = read_text(path, limit=MAX_BYTES)
    try:
        return read_sentences(text)
    except InputError as error:
        raise ModelError(f"{path}: {error}") from None


def written_model(sentences: list[Sentence]) -> Model:
    """Return a model of written rules. Each attribute is a field of a layer, or a fact."""
    targets = list(dict.fromkeys(str(sentence.target) for sentence in sentences if sentence.target))
    if len({target.casefold() for target in targets}) > 1:
        raise InputError(f"its rules decide both {targets[0]!r} and {targets[1]!r}; keep to one")
    return model_of_rules(rule_base(sentences), targets[0] if targets else "class")


def model_of_rules(rules: RuleSet, target: str = "class") -> Model:
    """Return a model in which each attribute of some rules is a field."""
    attributes = tuple(
        Field(name, categorical=isinstance(rules.scales.get(name), CategoryScale))
        for name in rules.inputs
    )
    record = Record(rows=0, accuracy=None, method="written")
    return Model(target, attributes, rules.inputs, rules, {}, record)


def load_rule_base(path: Path) -> Model:
    """Read a text file of rules as a model."""
    sentences = sentences_in(path)
    try:
        return written_model(sentences)
    except InputError as error:
        raise ModelError(f"{path}: {error}") from None
