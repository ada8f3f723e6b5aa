"""Every name under `gr.` is documented where it is used."""

import inspect
import re

import pytest

import geo_rough as gr


def own_methods():
    """Yield the public methods that the library's own classes add to the engine's."""
    for name in gr.__all__:
        owner = getattr(gr, name)
        if inspect.isclass(owner) and owner.__module__.startswith("geo_rough.api"):
            for key in vars(owner):
                if not key.startswith("_") and inspect.isfunction(getattr(owner, key)):
                    yield pytest.param(getattr(owner, key), id=f"{name}.{key}")


def parameters_of(value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return set()
    return set(inspect.signature(value).parameters) - {"self"}


def documented_names(docstring):
    """Return the names of a numpydoc docstring's entries. One entry may have several."""
    entries = re.findall(r"^(\w+(?:,\s+\w+)*)(?: :.*)?$", inspect.cleandoc(docstring), re.MULTILINE)
    return {name for entry in entries for name in re.findall(r"\w+", entry)}


@pytest.mark.parametrize(
    "value", [*(pytest.param(getattr(gr, name), id=name) for name in gr.__all__), *own_methods()]
)
def test_the_docstring_has_an_example_and_names_every_parameter(value):
    docstring = value.__doc__ or ""
    assert re.search(r"Examples\s+-+\s.*>>> ", docstring, re.DOTALL)
    assert not parameters_of(value) - documented_names(docstring)
    assert not re.search(r"^ *\{\w+\}$", docstring, re.MULTILINE)
