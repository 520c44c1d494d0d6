"""Chooses a build's methods and compiles its routines."""

from collections.abc import Mapping
from dataclasses import dataclass

from ecgen.emit.context import RuntimePlan
from ecgen.emit.counting import count_calls
from ecgen.emit.fusion import cycles_in_formulas, fused_formulas, joins_products, pairs_formulas
from ecgen.emit.headers import StackWipe, target_headers
from ecgen.emit.runtime import plan_runtime
from ecgen.fields.library import Library
from ecgen.fields.scope import Price, Scope
from ecgen.ir.compression import compression_kernels
from ecgen.ir.formula import Fused
from ecgen.ir.routine import Kernel, Routine
from ecgen.model.cores import CORES
from ecgen.model.description import Description
from ecgen.model.fields import ExtensionField
from ecgen.model.option import Options
from ecgen.points.context import RuntimeContext
from ecgen.targets import open_target
from ecgen.targets.base import Compiled, Request, Target

FIELD_API = frozenset(f"fe_{name}" for name in ("add", "sub", "mul", "sqr", "inv", "mul_wide", "reduce"))
_WORTHWHILE_SQUARE = 0.95  # of a multiplication's time


@dataclass(frozen=True)
class Plan:
    description: Description
    options: Options
    target: Target
    library: Library
    runtime: RuntimePlan
    routines: list[Routine]
    kernels: list[Compiled]
    fused: list[Fused]

    @property
    def choices(self) -> dict[str, str]:
        fields = self.library.fields
        scalars = {f"scalar_{key}": value for key, value in fields["sc"].choices.items()} if "sc" in fields else {}
        return {**fields["fe"].choices, **scalars, **self.runtime.choices}


class _Compiler:
    """Compiles each kernel once, whether to price it or to ship it."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._done: dict[int, Compiled] = {}  # a Compiled keeps its kernel, and so that id, alive

    def compile(self, kernel: Kernel) -> Compiled:
        if id(kernel) not in self._done:
            self._done[id(kernel)] = self.target.compile(kernel)
        return self._done[id(kernel)]

    def price(self, kernel: Kernel) -> Price:
        compiled = self.compile(kernel)
        return Price(compiled.cycles, compiled.size, compiled.table_bytes)


def _square_gains_little(description: Description, runtime: RuntimePlan, costs: Mapping[str, int]) -> bool:
    # An extension field inverts without squaring, so an affine comb squares once an addition.
    seldom = description.field.kind == "extension" and runtime.choices.get("coordinates") == "affine"
    seldom &= "any_point" not in runtime.choices and "verification" not in runtime.choices
    return seldom or costs["fe_sqr"] > _WORTHWHILE_SQUARE * costs["fe_mul"]


def target_for(description: Description, name: str, options: Options) -> Target:
    field = description.field
    coefficient_bits = field.p.bit_length() if isinstance(field, ExtensionField) else field.bits
    return open_target(Request(name, options, coefficient_bits, field.kind))


def plan_build(description: Description, target_name: str, options: Options) -> Plan:
    field, curve = description.field, description.curve
    target = target_for(description, target_name, options)
    compiler = _Compiler(target)
    scope = Scope(
        target.word_bits,
        options,
        target.word_products,
        target.dividend_words,
        target.unroll_limit,
        compiler.price,
        target.kernel_bytes,
        target.bit_matrices,
        target.static_frames,
        target.splits_products,
        target.splits_by_differences,
        target.divsteps_run,
        target.fills_divsteps,
    )
    library = Library(field, curve.order if curve and options.parts != {"field"} else None, scope)
    layouts = {name: arithmetic.layout for name, arithmetic in library.fields.items()}
    costs = {name: cycles_in_formulas(name, target, library) for name in ("fe_mul", "fe_sqr", "fe_add", "fe_inv")}
    core, fe, sc = CORES[target_name], layouts["fe"], layouts.get("sc")
    pairs, joins = pairs_formulas(target, library), joins_products(target, library)
    context = RuntimeContext(description, core, options, target.word_bits, fe, sc, costs, count_calls, pairs, joins)
    # How much stack to wipe is known only once there is a plan. Nothing is decided by it, since a product may set it.
    runtime = plan_runtime(context, target_headers(target, library, StackWipe(0, 0, 0)))
    if target.short_of_code and _square_gains_little(description, runtime, costs):
        library.fields["fe"].drop_square()
    library.add_powers(runtime.powers)
    library.add_factors(runtime.factors)
    fused = fused_formulas(runtime, target, library)
    routines = library.closure(runtime.routines | FIELD_API)
    routines += [kernel for kernel in compression_kernels(target.word_bits) if kernel.name in runtime.code.missing]
    kernels = [compiler.compile(routine) for routine in routines if isinstance(routine, Kernel)]
    return Plan(description, options, target, library, runtime, routines, kernels, fused)
