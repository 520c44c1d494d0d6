"""Counts the field operations of a point formula, from its C."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from ecgen.csource.calls import CallReader
from ecgen.csource.linking import Links
from ecgen.csource.reader import Reader
from ecgen.emit.layout import formula_texts

_QUALIFIERS = ("ECGEN_RAM", "ECGEN_ROM", "ECGEN_ARG", "ECGEN_STACKED", "ECGEN_NO_INLINE")


def count_calls(stems: tuple[str, ...], macros: Mapping[str, int], formula: str) -> Counter[str]:
    """How often a formula in one of those files calls each field routine, itself or through others."""
    return _count(stems, tuple(macros.items()), f"ecgen_{formula}")


@cache
def _count(stems: tuple[str, ...], macros: tuple[tuple[str, int], ...], function: str) -> Counter[str]:
    return Counter(call.function.removeprefix("ecgen_") for call in _formulas(stems, macros).calls(function))


@cache
def _formulas(stems: tuple[str, ...], macros: tuple[tuple[str, int], ...]) -> CallReader:
    """The planner asks before there are headers, so these files are read without them."""
    texts = formula_texts(stems)
    reader = Reader(texts, defined=[*_QUALIFIERS, *(f"ECGEN_{name} {int(value)}" for name, value in macros)])
    return CallReader(reader, Links(item for name in texts for item in reader.read(name)))
