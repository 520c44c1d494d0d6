"""Runs a point formula's C on the registers of a group."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.source.c.memory import Cell, Object, Pointer, dereferenced, new_object, pointer_to
from ecgen_verify.source.c.scope import Call
from ecgen_verify.source.c.types import Array, Integer, PointerTo, Struct, Type, cell_types
from ecgen_verify.source.calls import Caller, Operation, Share, Stored, parameters
from ecgen_verify.source.dialects import Dialect
from ecgen_verify.source.library import Library


class Fused(NamedTuple):
    """A routine that a macro calls in place of a formula, on a CPU with these features."""

    formula: str
    routine: str
    needs: int | None


def fused_routines(library: Library, formula: str) -> list[Fused]:
    prefix = library.folder.prefix
    macro = library.macros.get(f"{prefix}_{formula}")
    if macro is None:
        return []
    body = "".join(macro.split())
    if always := re.fullmatch(rf"\(s\){prefix}_(\w+)\(s\)", body):
        return [Fused(formula, always[1], None)]
    choice = rf"{prefix.upper()}_CPU_HAS\((\d+)u\)\?{prefix}_(\w+)\(s\):"
    test = "".join(library.macros.get(f"{prefix.upper()}_CPU_HAS", "").split())
    # Where an option fixes the CPU, the user vouches for its features.
    fixed = test == "(features)(1)" and library.folder.options.get("cpu", "auto") != "auto"
    if not (fixed or test == f"(features)(({prefix}_cpu_cache&(features))==(features))") or not re.fullmatch(
        rf"\(s\)\((?:{choice})+\({prefix}_{formula}\)\(s\)\)", body
    ):
        raise Fault(Claim.DEFINED, f"the macro {formula} is not a choice among fused routines and the formula itself")
    return [Fused(formula, routine, int(needs)) for needs, routine in re.findall(choice, body)]


def replaced_formulas(library: Library) -> list[str]:
    """The functions in C whose calls a macro takes."""
    start = f"{library.folder.prefix}_"
    return sorted(name.removeprefix(start) for name in library.macros.keys() & library.definitions.keys())


def refuse_other_dispatch(library: Library, dialect: Dialect, formula: str) -> None:
    """A formula is run with no CPU feature set. That stands for every CPU only if all that its C does with the features
    is to choose, by the macros above, between a formula and the routines that are proved equal to it."""
    prefix = library.folder.prefix
    cache, choices, guarded = f"{prefix}_cpu_cache", [], set()
    for name in replaced_formulas(library):
        fused = [each for each in fused_routines(library, name) if each.needs is not None]
        if fused and library.folder.options["cpu"] == "auto":
            guarded |= {f"{prefix}_{each.routine}" for each in fused}
            for s in ("s", "&s->first", "&s->second"):
                tests = (f"(({cache}&({one.needs}u))==({one.needs}u))?{prefix}_{one.routine}({s}):" for one in fused)
                choices.append(f"({''.join(tests)}({prefix}_{name})({s}))")
    for _, piece in library.reached(library.folder.symbol(formula), dialect.macros):
        body = "".join(re.sub(r"(?m)^#.*", "", piece.text[len(piece.head) :]).split())
        for choice in choices:
            body = body.replace(choice, ";")
        if any(name in body for name in (cache, *guarded)):
            raise Fault(Claim.DEFINED, "not proved for every CPU: it depends on the CPU's features", piece.location)


class Registers:
    """A structure whose elements go by their names in C: `p.x`, `t[0]`."""

    def __init__(self, name: str, kind: Type) -> None:
        if not isinstance(kind, PointerTo) or not isinstance(kind.target, Struct):
            raise Fault(Claim.DEFINED, f"{name} does not point to a structure")
        self.object = new_object(name, cell_types(kind.target))
        self.places: dict[str, Pointer] = {}
        self.elements: list[str] = []
        self._enter("", kind.target, 0)

    def _enter(self, name: str, kind: Type, offset: int) -> None:
        self.places[name] = pointer_to(self.object).within(offset, len(cell_types(kind)))
        if isinstance(kind, Array):
            for i in range(kind.count or 0):
                self._enter(f"{name}[{i}]", kind.element, offset + i * len(cell_types(kind.element)))
        elif isinstance(kind, Struct) and "word" in kind.places:
            self.elements.append(name)
        elif isinstance(kind, Struct):
            for member, (start, inner) in kind.places.items():
                self._enter(f"{name}.{member}".lstrip("."), inner, offset + start)

    def __getitem__(self, name: str) -> Pointer:
        if name not in self.places:
            raise Fault(Claim.DEFINED, f"{self.object.name} has no member {name}")
        return self.places[name]


class FormulaMachine(Caller):
    """A fused routine counts as its formula, to which it is proved equal."""

    def __init__(self, library: Library, dialect: Dialect, meaning: Callable[[str], Operation | None]) -> None:
        super().__init__(library, dialect)
        self._meaning = meaning
        self.preset[self.folder.symbol("cpu_cache")] = 0
        self._formula_of = {
            self.folder.symbol(fused.routine): self.folder.symbol(formula)
            for formula in replaced_formulas(library)
            for fused in fused_routines(library, formula)
        }

    def operation(self, routine: str) -> Operation | None:
        return self._meaning(routine)

    def stand_in(self, symbol: str) -> Call | None:
        if symbol == self.folder.symbol("load"):
            return self._load
        return self.function(self._formula_of[symbol]) if symbol in self._formula_of else super().stand_in(symbol)

    def _load(self, arguments: list[Cell]) -> None:
        """SDCC's builds fetch a constant byte by byte, and our memory holds words. So the real function is shown to
        copy this many bytes, and then the words are copied."""
        target, source, size = arguments
        byte, tokens = Integer(8, False), [Share(object(), "byte", 0) for _ in range(size)]
        copy, original = new_object("the copy", (byte,) * size), Object("the constant", (byte,) * size, tokens, False)
        self.function(self.folder.symbol("load"))([pointer_to(copy), pointer_to(original), size])
        words, spare_bytes = divmod(size, self.word.bits // 8)
        if spare_bytes or copy.cells != tokens:
            raise Fault(Claim.VALUE, "load does not copy whole words")
        cells = dereferenced(source).object.cells[source.span(self.word, words)]
        dereferenced(target).object.cells[target.span(self.word, words, writing=True)] = cells

    def registers(self, name: str, formula: str, position: int = 0) -> Registers:
        with self.located():
            return Registers(name, self.function(self.folder.symbol(formula)).parameters[position])

    def put(self, place: Pointer, value: Any) -> None:
        self.write(place, "fe", self.folder.layouts["fe"].words, value)

    def get(self, place: Pointer) -> Any:
        return self.read(place, "fe", self.folder.layouts["fe"].words)

    def run(self, formula: str, *arguments: Pointer) -> None:
        refuse_other_dispatch(self.library, self.dialect, formula)
        self.call(self.folder.symbol(formula), lambda _: list(arguments))


class Span(NamedTuple):
    """Words of the registers, or of a constant."""

    start: int
    end: int
    constant: tuple[int, ...] | None = None


class _Recorder(FormulaMachine):
    def __init__(self, library: Library, dialect: Dialect, formula: str) -> None:
        super().__init__(library, dialect, self._opaque)
        self.state = self.registers("s", formula)
        self.calls: list[tuple[str, list[Span]]] = []
        self._left: list[Any] = []

    def _opaque(self, routine: str) -> Operation | None:
        if self.folder.routines[routine].kind == "program":  # such as a square by the product: its calls are recorded
            return None
        return lambda *_: [object() for each in parameters(self.library, routine) if each.writes]

    def _check_untouched(self) -> None:
        if self.state.object.cells != self._left:
            raise Fault(Claim.VALUE, "the formula changes its registers other than by calls")

    def called(self, routine: str, arguments: Sequence[tuple[Pointer, int]]) -> None:
        self._check_untouched()
        self.calls.append((routine, [self._span(pointer, words) for pointer, words in arguments]))

    def _span(self, pointer: Pointer, words: int) -> Span:
        if pointer.object is self.state.object:
            return Span(pointer.offset, pointer.offset + words)
        if pointer.object.writable or not isinstance(stored := self.read(pointer, "fe", words), Stored):
            raise Fault(Claim.VALUE, "the formula works on something other than its registers and constants")
        return Span(0, words, stored.words)

    def write(self, pointer: Pointer, kind: str, words: int, value: Any) -> None:
        super().write(pointer, kind, words, value)
        self._left = list(self.state.object.cells)

    def record(self, formula: str) -> None:
        for name in self.state.elements:
            self.put(self.state[name], object())
        for name, place in self.state.places.items():
            if name.rpartition(".")[2] == "flag":
                self.write(place, "fe flag", 1, object())  # opaque, so that no branch can read it
        self.run(formula, self.state[""])
        self._check_untouched()


def trace_calls(library: Library, dialect: Dialect, formula: str) -> tuple[int, list[tuple[str, list[Span]]]]:
    """The words of the registers, and the calls that are all that the formula does to them."""
    recorder = _Recorder(library, dialect, formula)
    recorder.record(formula)
    return len(recorder.state.object.cells), recorder.calls
