"""Runs C that works on whole elements. Each call of a generated routine is replaced by its contract."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.folder import Folder, Layout, number
from ecgen_verify.source.c.machine import Machine
from ecgen_verify.source.c.memory import Cell, Object, Pointer, dereferenced, new_object
from ecgen_verify.source.c.scope import Call
from ecgen_verify.source.c.types import Integer
from ecgen_verify.source.dialects import Dialect
from ecgen_verify.source.library import Library
from ecgen_verify.specs.compression import HASH_OF, compression_parameters
from ecgen_verify.specs.contracts import contract
from ecgen_verify.specs.records import Parameter, Part, element


@dataclass(frozen=True, eq=False)
class Share:
    """One word of a value that only contracts can read. C may copy it, and nothing else."""

    value: Any
    field: str
    position: int


class Stored(NamedTuple):
    """An operand whose words are known."""

    words: tuple[int, ...]
    name: str


Operation = Callable[..., Sequence[Any]]  # from the operands that a routine reads to those that it writes


def lent_words(folder: Folder, routine: str) -> int:
    """Of the scratch that sc_inv may take as a third argument. It is a hint: the routine is proved with just so many,
    and each caller to give as many."""
    has_one = routine == "sc_inv" and routine in folder.routines
    return number(folder.routines[routine].facts.get("lent_words", 0)) if has_one else 0


def raises_two(routine: str) -> bool:
    """Whether it is a power of two separate elements, each in its place."""
    return bool(re.fullmatch(r"fe_power_\w+_twice", routine))


def parameters(library: Library, routine: str) -> tuple[Parameter, ...]:
    folder = library.folder
    if re.fullmatch(r"\w\w_(inv|power_\w+)", routine):
        if routine[:2] not in folder.layouts:
            raise Fault(Claim.VALUE, f"the manifest does not say how {routine[:2]} is stored")
        layout = folder.layouts[routine[:2]]
        if raises_two(routine):
            return tuple(replace(element(layout, name, writes=True), overlap=name) for name in "ab")
        words = lent_words(folder, routine)
        state = [Parameter("state", (Part(words, None),), writes=True)] if words else []
        return element(layout, "r", reads=False, writes=True), element(layout, "a"), *state
    if routine in HASH_OF:
        return compression_parameters(routine, folder.word_bits)
    return contract(folder, routine).parameters


def stored_value(layout: Layout, words: Sequence[int]) -> int:
    size = layout.coefficient_words
    for start in range(0, len(words), size):
        if sum(word << layout.word_bits * i for i, word in enumerate(words[start : start + size])) > layout.bound:
            raise Fault(Claim.BOUND, "a constant exceeds the bound of a stored element")
    return layout.value(words)


class Caller(Machine, ABC):
    def __init__(self, library: Library, dialect: Dialect) -> None:
        super().__init__(library, dialect)
        self.word = Integer(self.folder.word_bits, False)

    @abstractmethod
    def operation(self, routine: str) -> Operation | None:
        """The meaning of a routine, or None to run its C."""

    def kind(self, routine: str, parameter: Parameter) -> str:
        """Values of different kinds never mix."""
        if parameter.name == "c" and not parameter.overlap:
            return "fp"
        return routine[:2] if parameter.overlap and parameter.name != "x" else f"{routine[:2]} {parameter.name}"

    def object(self, name: str, words: int) -> Object:
        return new_object(name, (self.word,) * words)

    def read(self, pointer: Pointer, kind: str, words: int) -> Any:
        cells = pointer.object.cells[pointer.span(self.word, words)]
        first = cells[0]
        if all(isinstance(cell, int) for cell in cells):
            return Stored(tuple(cells), pointer.object.name.removeprefix(f"{self.folder.prefix}_"))
        if None in cells:
            raise Fault(Claim.DEFINED, f"{pointer.object.name} is read before it is written")
        for i, cell in enumerate(cells):
            if not isinstance(cell, Share) or cell.value is not first.value or (cell.field, cell.position) != (kind, i):
                raise Fault(Claim.VALUE, f"an argument within {pointer.object.name} is not one whole {kind}")
        return first.value

    def write(self, pointer: Pointer, kind: str, words: int, value: Any) -> None:
        cells = list(value.words) if isinstance(value, Stored) else [Share(value, kind, i) for i in range(words)]
        pointer.object.cells[pointer.span(self.word, words, writing=True)] = cells

    def stand_in(self, symbol: str) -> Call | None:
        routine = symbol.removeprefix(f"{self.folder.prefix}_")
        if routine == symbol or routine not in self.folder.routines or (meaning := self.operation(routine)) is None:
            return None
        formal = [(each, self.kind(routine, each), each.words) for each in parameters(self.library, routine)]

        def call(arguments: list[Cell]) -> None:
            if len(arguments) != len(formal):
                raise Fault(Claim.DEFINED, f"{routine} takes {len(formal)} arguments")
            given = [(dereferenced(pointer), *each) for pointer, each in zip(arguments, formal, strict=True)]
            _check_overlaps(routine, [(pointer, each) for pointer, each, _, _ in given])
            self.called(routine, [(pointer, words) for pointer, _, _, words in given])
            results = meaning(*(self.read(pointer, kind, words) for pointer, each, kind, words in given if each.reads))
            written = [(pointer, kind, words) for pointer, each, kind, words in given if each.writes]
            for place, result in zip(written, results, strict=True):
                self.write(*place, result)

        return call

    def called(self, routine: str, arguments: Sequence[tuple[Pointer, int]]) -> None:
        """Told of each call, with the words of each argument."""


def _check_overlaps(routine: str, given: Sequence[tuple[Pointer, Parameter]]) -> None:
    for i, (a, first) in enumerate(given):
        for b, second in given[:i]:
            meet = a.object is b.object and a.offset < b.offset + second.words and b.offset < a.offset + first.words
            if meet and (a.offset != b.offset or first.overlap is None or first.overlap != second.overlap):
                raise Fault(Claim.ALIASING, f"{first.name} and {second.name} of {routine} may not overlap like this")
