"""Programs: chains of powers, whose exponents are tracked, and the driver of the division steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ecgen_verify.claims import Claim, Fault, Result, Status
from ecgen_verify.folder import Folder, number
from ecgen_verify.source.c.memory import pointer_to
from ecgen_verify.source.calls import Caller, Operation, parameters, raises_two
from ecgen_verify.source.dialects import Dialect
from ecgen_verify.source.library import Library
from ecgen_verify.specs.divsteps import shape
from ecgen_verify.specs.kernels import Aliasing, aliasings
from ecgen_verify.specs.records import Parameter

STEPS = "steps"  # the claim that the division steps are enough
_BOUND = "the published bound on half-delta division steps, floor((45907 b + 30179) / 19929) for a modulus of b bits"


@dataclass(frozen=True)
class Monomial:
    """A product of powers of the routine's operands."""

    exponents: tuple[int, ...]

    def times(self, other: "Monomial") -> "Monomial":
        return Monomial(tuple(map(int.__add__, self.exponents, other.exponents)))

    def power(self, exponent: int) -> "Monomial":
        return Monomial(tuple(each * exponent for each in self.exponents))

    def normal(self, q: int) -> tuple[int, ...]:
        """x^e and x^f are one function of x if e = f mod q - 1, and neither or both are x^0."""
        return tuple(each and (each - 1) % (q - 1) + 1 for each in self.exponents)


@dataclass(frozen=True)
class Division:
    """The state of the division steps."""

    operand: Monomial
    batches: int = 0
    owed: frozenset[str] = frozenset()  # the updates that the last batch's matrix still has to make


def ratio_exponent(q: int) -> int:
    """What the root of a quotient needs of fe_power_ratio: (t - 1) / 2, for the odd part t of q - 1."""
    twos = (q - 1 & 1 - q).bit_length() - 1
    return q >> twos + 1 or q - 1


def root_exponent(q: int) -> int:
    """What the runtime's square root needs of fe_power_root."""
    return (q + 1) // 4 if q % 4 == 3 else ratio_exponent(q)


def exponent_of(folder: Folder, routine: str) -> int | None:
    """For a routine that raises its operand to a fixed power."""
    field, (stem, _, suffix) = folder.layouts[routine[:2]].field, routine[3:].partition("_")
    if stem == "power":
        if routine == "fe_power_root":
            return root_exponent(field.q)
        if routine in ("fe_power_ratio", "fe_power_ratio_twice"):
            return ratio_exponent(field.q)
        if (exponent := number(folder.routines[routine].facts.get("exponent", 0))) < 1:
            raise Fault(Claim.VALUE, f"the manifest gives no exponent for {routine}")
        return exponent
    if stem in ("sqr", "frobenius"):
        return int((2 if stem == "sqr" else field.p) ** int(suffix or 1))
    return {"copy": 1, "inv": 2 * field.q - 3}.get(stem)


class _Tracker(Caller):
    def __init__(self, library: Library, dialect: Dialect, routine: str) -> None:
        super().__init__(library, dialect)
        self.routine, self.divides = routine, False

    def operation(self, routine: str) -> Operation | None:
        # Programs of the same field are run, not assumed, so that none rests on itself.
        if self.folder.routines[routine].kind == "program" and (routine[:2], self.routine[:2]) != ("fp", "fe"):
            return None
        if routine[3:].startswith("divsteps"):
            return partial(self._divide, routine)

        def checked(*operands: object) -> list[Monomial]:
            powers = [operand for operand in operands if isinstance(operand, Monomial)]
            if len(powers) < len(operands):
                raise Fault(Claim.VALUE, f"{routine} is given something other than a power of the operands")
            return [self._power(routine, *powers)]

        return checked

    def _power(self, routine: str, a: Monomial, b: Monomial | None = None) -> Monomial:
        name, field = routine[3:], self.folder.field
        if (exponent := exponent_of(self.folder, routine)) is not None:
            return a.power(exponent)
        if name == "reduce":
            return a
        if b is None or name not in ("mul", "mul_wide", "scale", "dot"):
            raise Fault(Claim.VALUE, f"the prover cannot follow {routine} in a chain of powers")
        if name == "dot" and any(each % ((field.q - 1) // (field.p - 1)) for each in a.times(b).exponents):
            raise Fault(Claim.VALUE, "the product whose constant coefficient is taken is not a norm")
        return a.times(b)

    def _divide(self, routine: str, state: object) -> Sequence[Division | Monomial]:
        layout, stage = self.folder.layouts[routine[:2]], routine[3:].removeprefix("divsteps").lstrip("_")
        first = self.folder.routines.get(f"{layout.name}_divsteps_start")
        found = shape(layout, self.folder.routines[routine].facts)
        if first is None or repr(found) != repr(shape(layout, first.facts)):
            raise Fault(Claim.VALUE, "the kernels of the division steps do not agree on their state")
        if stage == "start" and isinstance(state, Monomial):
            return [Division(state)]
        if stage == "de_next":  # it makes the last matrix's update of d and e, and then finds the next matrix
            if not isinstance(state, Division) or state.owed != {"de"}:
                raise Fault(Claim.VALUE, f"{routine} is called out of turn")
            state, stage = replace(state, owed=frozenset()), ""
        if not isinstance(state, Division) or (stage not in state.owed if stage in ("fg", "de") else state.owed):
            raise Fault(Claim.VALUE, f"{routine} is called out of turn")
        if stage in ("fg", "de"):
            return [replace(state, owed=state.owed - {stage})]
        if not stage:
            return [Division(state.operand, state.batches + 1, frozenset({"fg", "de"}))]
        steps, needed = state.batches * found.steps, (45907 * layout.field.p.bit_length() + 30179) // 19929
        if state.batches != found.batches:
            raise Fault(Claim.VALUE, f"{state.batches} batches are run, but the start is scaled for {found.batches}")
        if steps < needed or steps + 2 >> found.words["zeta"] * layout.word_bits - 1:
            raise Fault(Claim.VALUE, f"{steps} division steps are run; {needed} are needed, and zeta must hold them")
        self.divides = True
        return [state.operand.power(2 * layout.field.p - 3)]

    def check(self, formal: Sequence[Parameter], aliasing: Aliasing) -> None:
        routine, words, kind = self.routine, formal[0].words, self.routine[:2]
        objects = {leader: self.object(formal[leader].name, formal[leader].words) for leader in aliasing}
        operands, read = {}, [leader for leader, each in zip(aliasing, formal, strict=True) if each.reads]
        for leader in read:
            operands[leader] = Monomial(tuple(int(leader == i) for i in range(len(formal))))
            self.write(pointer_to(objects[leader]), kind, words, operands[leader])
            objects[leader].writable = formal[leader].writes
        self.call(self.folder.symbol(routine), lambda _: [pointer_to(objects[leader]) for leader in aliasing])
        for written, sources in ((0, [0]), (1, [1])) if raises_two(routine) else ((0, read),):
            result = self.read(pointer_to(objects[written]), kind, words)
            self._compare(formal, result, self._power(routine, *(operands[i] for i in sources)))

    def _compare(self, formal: Sequence[Parameter], result: object, expected: Monomial) -> None:
        q = self.folder.layouts[self.routine[:2]].field.q
        if not isinstance(result, Monomial):
            raise Fault(Claim.VALUE, "the result is not a power of the operands", self.line)
        if result.normal(q) != expected.normal(q):
            have, want = (
                " ".join(f"{p.name}^{e:#x}" for p, e in zip(formal, each.normal(q), strict=True) if e)
                for each in (result, expected)
            )
            raise Fault(Claim.VALUE, f"the result is {have}, not {want}", self.line)


def prove_program(library: Library, routine: str) -> list[Result]:
    formal, divides = parameters(library, routine), False
    separate, *others = aliasings(formal)
    for dialect in library.dialects_for(routine):
        tracker = _Tracker(library, dialect, routine)
        tracker.check(formal, separate)
        for aliasing in others:
            try:
                tracker.check(formal, aliasing)
            except Fault as fault:
                raise Fault(
                    Claim.ALIASING, f"with arguments that are one object: {fault.detail}", fault.location
                ) from None
        divides |= tracker.divides
    results = [Result(routine, "", claim, Status.PROVED) for claim in Claim if claim is not Claim.CONVENTION]
    return results + [Result(routine, "", STEPS, Status.ASSUMED, _BOUND)] * divides
