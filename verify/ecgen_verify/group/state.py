"""One case of a formula's contract: symbolic registers, a run of its C, and what must then hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.curves import a24_of
from ecgen_verify.group import law
from ecgen_verify.group.functions import Function
from ecgen_verify.group.law import Point, law_of
from ecgen_verify.source.c.memory import Pointer
from ecgen_verify.source.calls import Operation, Stored, stored_value
from ecgen_verify.source.dialects import Dialect
from ecgen_verify.source.formulas import FormulaMachine
from ecgen_verify.source.library import Library


@dataclass(frozen=True, eq=False)
class Unknown:
    """A value on which no result may depend."""

    origin: str
    is_element: bool = False  # its words are within their bound, so a kernel may take it


def _inverse(a: Function) -> Function | Unknown:
    if a.is_zero:
        return a
    return a**-1 if a.is_nonzero else Unknown("the inverse of something not shown to be non-zero", is_element=True)


_ARITHMETIC: dict[str, Callable[..., Function | Unknown]] = {
    "fe_add": lambda a, b: a + b,
    "fe_sub": lambda a, b: a - b,
    "fe_mul": lambda a, b: a * b,
    "fe_sqr": lambda a: a**2,
    "fe_mul_less_mul": lambda r, a, b, c: a * b - r * c,
    "fe_mul_less_sqr": lambda a, b, c: a * b - c**2,
    "fe_neg": lambda a: -a,
    "fe_half": lambda a: a / 2,
    "fe_inv": _inverse,
}


class SymbolicState:
    def __init__(self, library: Library, dialect: Dialect, formula: str) -> None:
        assert library.folder.curve is not None
        self.library, self.formula, self.law = library, formula, law_of(library.folder.curve)
        self.machine = FormulaMachine(library, dialect, self._meaning)
        self.registers = self.machine.registers("s", formula)
        self.system = self.law.projective
        if library.setting("AFFINE") or library.setting("LAMBDA"):
            self.system = law.AFFINE if library.setting("AFFINE") else law.LAMBDA
        self.forget_all_but()
        self._before: dict[str, object] = {}

    def _meaning(self, routine: str) -> Operation:
        def apply(*operands: Function | Unknown | Stored) -> Sequence[object]:
            if routine == "fe_copy":
                return operands
            if routine == "fe_swap" and isinstance(flag := operands[2], Stored) and flag.words in ((0,), (1,)):
                return operands[1::-1] if flag.words[0] else operands[:2]
            if routine == "fe_select" and isinstance(flag := operands[2], Stored) and flag.words in ((0,), (1,)):
                return [operands[flag.words[0]]]
            arithmetic = _ARITHMETIC | {"fe_add_times_a24": lambda a, b: a + b * a24_of(self.library.folder.curve)}
            if routine not in arithmetic:
                raise Fault(Claim.VALUE, f"the prover cannot follow {routine} in a point formula")
            values = [self._value(operand) for operand in operands]
            if unknown := [each for each in values if isinstance(each, Unknown)]:
                return [min(unknown, key=lambda each: each.is_element)]
            return [arithmetic[routine](*values)]

        return apply

    def _value(self, held: Function | Unknown | Stored) -> Function | Unknown:
        if not isinstance(held, Stored):
            return held
        value = stored_value(self.library.folder.layouts["fe"], held.words)
        return self.law.constant(value) or Unknown("a constant that is none of the curve's")

    def given(self, values: Mapping[str, Function | Unknown]) -> None:
        for name, value in values.items():
            self.machine.put(self.registers[name], value)

    def forget_all_but(self, *starts: str) -> None:
        others = (name for name in self.registers.elements if not name.startswith(starts))
        self.given({name: Unknown(f"what {name} held before") for name in others})

    def given_point(self, register: str, coordinates: Sequence[Function]) -> None:
        self.given({f"{register}.{name}": value for name, value in zip("xyz", coordinates, strict=False)})

    def base(self, point: Point, formula: str | None = None) -> Pointer:
        registers = self.machine.registers("base", formula or self.formula, 1)
        self.machine.put(registers["x"], point.x)
        self.machine.put(registers["y"], point.y)
        registers.object.writable = False
        return registers[""]

    def run(self, *arguments: Pointer, formula: str | None = None) -> None:
        self._before = {name: self.machine.get(self.registers[name]) for name in self.registers.elements}
        self.machine.run(formula or self.formula, self.registers[""], *arguments)

    def __getitem__(self, name: str) -> Function:
        value = self._value(self.machine.get(self.registers[name]))
        if isinstance(value, Unknown):
            raise self._fault(f"{name} depends on {value.origin}")
        return value

    def _fault(self, detail: str) -> Fault:
        found = self.library.find(self.library.folder.symbol(self.formula))
        return Fault(Claim.VALUE, detail, found[1].piece.location if found else "")

    def holds(self, difference: Function, what: str) -> None:
        if not difference.is_zero:
            raise self._fault(f"{what} is not what the group law gives")

    def leaves(self, values: Mapping[str, Function]) -> None:
        for name, value in values.items():
            self.holds(self[name] - value, name)

    def leaves_nonzero(self, name: str) -> None:
        if not self[name].is_nonzero:
            raise self._fault(f"{name} is not shown to be non-zero")

    def leaves_elements(self, *names: str) -> None:
        """Of any value."""
        for name in names:
            value = self._value(self.machine.get(self.registers[name]))
            if isinstance(value, Unknown) and not value.is_element:
                raise self._fault(f"{name} depends on {value.origin}")

    def leaves_point(self, register: str, point: Point) -> None:
        """Finite, in the build's coordinates."""
        self.leaves_nonzero(f"{register}.z")
        x, y, _ = self.system.scaled(point, self[f"{register}.z"])
        self.leaves({f"{register}.x": x, f"{register}.y": y})

    def keeps(self, *starts: str) -> None:
        for name, before in self._before.items():
            if name.startswith(starts) and self.machine.get(self.registers[name]) is not before:
                raise self._fault(f"{name} is overwritten")
