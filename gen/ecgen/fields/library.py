"""Every routine that a build may call, made when first asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from ecgen.fields import binary, chains, extension, prime
from ecgen.fields.arithmetic import Arithmetic
from ecgen.fields.prime.arithmetic import PrimeArithmetic
from ecgen.fields.scope import Scope
from ecgen.ir.routine import Program, Routine
from ecgen.model.fields import BinaryField, ExtensionField, Field, PrimeField
from ecgen.model.option import Options

_BASE_FIELD_OPTIONS = {
    "multiply": "auto",
    "karatsuba_depth": "auto",
    "reduction": "montgomery",
    "residues": "complete",
    "inversion": "auto",
}
_SCALAR_SHARE = 4  # scalars multiply a few times an operation, so they unroll only to a quarter of the limit


class Library:
    def __init__(self, field: Field, order: int | None, scope: Scope) -> None:
        self.scope = scope
        self.fields: dict[str, Arithmetic] = {}
        if isinstance(field, ExtensionField):
            base = extension.choose("fe", field, scope)
            self.fields |= {"fe": base, "fp": base.subfield}
        elif isinstance(field, BinaryField):
            self.fields["fe"] = binary.choose("fe", field, scope)
        else:
            assert isinstance(field, PrimeField)
            self.fields["fe"] = prime.choose("fe", field, scope)
        if order is not None:
            options = Options({**scope.options.values, **_BASE_FIELD_OPTIONS, "multiply": "schoolbook"})
            scalars = replace(scope, options=options, unroll_limit=scope.unroll_limit // _SCALAR_SHARE)
            self.fields["sc"] = prime.choose("sc", PrimeField(order), scalars)

    def add_powers(self, powers: Mapping[str, int]) -> None:
        for name, exponent in powers.items():
            namespace, operation = name.split("_", 1)
            field = self.fields[namespace]
            field.extra[operation] = partial(_power, field, operation, exponent)

    def add_factors(self, factors: Mapping[str, int]) -> None:
        for name, factor in factors.items():
            field, operation = self.fields["fe"], name.removeprefix("fe_")
            assert isinstance(field, PrimeArithmetic)
            field.extra[operation] = partial(field.add_times, operation, factor)

    def find(self, name: str) -> Routine:
        return self.fields[name.split("_", 1)[0]].routine(name)

    def cycles(self, name: str) -> int:
        return self.scope.cycles(self.find(name), self.find)

    def closure(self, names: Iterable[str]) -> list[Routine]:
        """The named routines and all that they call, by name."""
        found: dict[str, Routine] = {}
        pending = set(names)
        while pending:
            routine = self.find(pending.pop())
            found[routine.name] = routine
            if isinstance(routine, Program):
                pending |= {call.routine for call in routine.calls()} - found.keys()
        return [found[name] for name in sorted(found)]


def _power(field: Arithmetic, operation: str, exponent: int) -> Program:
    if operation.endswith("_twice"):
        meaning = f"a and b, which may not overlap, each to the power {exponent:#x}"
        return chains.twice(field, chains.power(field, operation, exponent, meaning))
    return field.quickened(chains.power(field, operation, exponent, f"r = a^{exponent:#x}"))
