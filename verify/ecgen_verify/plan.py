"""Everything that there is to check in one folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ecgen_verify import assumptions, coverage, options
from ecgen_verify.cbmc.check import CLAIM as CBMC
from ecgen_verify.cbmc.parsers import check_parser, parsers
from ecgen_verify.cbmc.routines import check_routine
from ecgen_verify.claims import Claim, Fault, Result
from ecgen_verify.functions.symmetric.kernels import prove_compression
from ecgen_verify.functions.tasks import Contracts
from ecgen_verify.group.constants import constants, prove_constant, unchecked_constant
from ecgen_verify.group.formulas import CLAIMS as FORMULA_CLAIMS
from ecgen_verify.group.formulas import formulas, prove_formula
from ecgen_verify.group.fused import prove_fused
from ecgen_verify.inventory import Inventory
from ecgen_verify.machine import addressing, whole
from ecgen_verify.machine.kernels import is_assembly, prove_assembly
from ecgen_verify.source import conditionals, interface
from ecgen_verify.source.conversions import CONVERSIONS, prove_conversion
from ecgen_verify.source.dialects import dialects
from ecgen_verify.source.formulas import fused_routines, replaced_formulas
from ecgen_verify.source.gcd import check_gcd, is_gcd
from ecgen_verify.source.kernels import prove_c_kernel
from ecgen_verify.source.library import Library
from ecgen_verify.source.programs import STEPS, prove_program
from ecgen_verify.specs.compression import HASH_OF
from ecgen_verify.tasks import PREMISES, Task

_HEAVY = ("_mul", "_sqr", "_mul_wide", "_divsteps", "_divsteps_de", "_divsteps_de_next", "_encode", "_decode")


@dataclass(frozen=True)
class Settings:
    """All that can change a result."""

    seconds: float = 600.0  # of CPU time for one proof
    full: bool = False
    cc: str | None = None
    cflags: Sequence[str] = ()


def _refuse(fault: Fault) -> list[Result]:
    raise fault


def _routines(inventory: Inventory, seconds: float) -> Iterator[Task]:
    folder, library = inventory.folder, inventory.library
    for name, routine in folder.routines.items():
        if is_gcd(folder, name):
            yield Task(name, "programs", tuple(Claim), partial(check_gcd, library, name), weight=1)
        elif routine.kind == "program" and name in CONVERSIONS:
            yield Task(name, "programs", tuple(Claim), partial(prove_conversion, library, name))
        elif routine.kind == "program":
            yield Task(name, "programs", (*Claim, STEPS), partial(prove_program, library, name))
        elif name in HASH_OF:
            run = partial(prove_assembly, folder, name, seconds, prove_compression)
            yield Task(name, "kernels", tuple(Claim), run, weight=1)
        elif is_assembly(folder, name):
            run = partial(prove_assembly, folder, name, seconds)
            yield Task(name, "kernels", tuple(Claim), run, ("cpu_features",), name.endswith(_HEAVY))
        else:
            run = partial(prove_c_kernel, library, name, seconds)
            yield Task(name, "kernels", tuple(Claim), run, weight=name.endswith(_HEAVY))


def _curve(library: Library) -> Iterator[Task]:
    for name in formulas(library):
        yield Task(name, "formulas", FORMULA_CLAIMS, partial(prove_formula, library, name))
    for name in replaced_formulas(library):
        try:
            for fused in fused_routines(library, name):
                yield Task(fused.routine, "fused", tuple(Claim), partial(prove_fused, library, fused), weight=1)
        except Fault as fault:
            yield Task(name, "fused", tuple(Claim), partial(_refuse, fault))
    for name, has_check in constants(library).items():
        check = partial(prove_constant, library, name) if has_check else partial(unchecked_constant, name)
        yield Task(name, "constants", (Claim.VALUE,), check)


def _cbmc(inventory: Inventory, settings: Settings) -> Iterator[Task]:
    folder, library = inventory.folder, inventory.library
    chosen = dialects(folder)[: None if settings.full else 1]
    for name in folder.routines:
        if not is_assembly(folder, name) and not is_gcd(folder, name):
            yield Task(name, "cbmc", (CBMC,), partial(check_routine, library, name, chosen, settings.seconds))
    for name, inner in parsers(library).items():
        yield Task(name, "cbmc", (CBMC,), partial(check_parser, library, name, chosen, settings.seconds), inner)


def _premises(library: Library) -> Iterator[Task]:
    """Every proof rests on these."""
    yield Task(options.NAME, PREMISES, (options.CLAIM,), partial(options.check_options, library))
    yield Task(conditionals.NAME, PREMISES, (Claim.DEFINED,), partial(conditionals.check_conditionals, library.folder))
    claims = (Claim.MEMORY, Claim.CONVENTION, Claim.DEFINED)
    yield Task(interface.NAME, PREMISES, claims, partial(interface.check_interface, library))
    if library.folder.compiler.core.unstated:
        believed = partial(assumptions.unstated_timing, library.folder)
        yield Task(assumptions.TIMING_RULES, PREMISES, (Claim.TIMING,), believed)
    if library.folder.options["addressing"] != "absolute":
        yield Task(addressing.NAME, PREMISES, (Claim.MEMORY,), partial(addressing.check_addressing, library.folder))


def _public_functions(library: Library, full: bool) -> Iterator[Task]:
    run = tuple(name for name in whole.functions_run(library) if name not in library.folder.routines)
    for compiler in whole.compilers(library.folder, full):
        check = partial(whole.check_operations, library, compiler)
        yield Task(f"constant time, {compiler.name}", "operations", (Claim.TIMING,), check, run, weight=2)
    yield Task(coverage.DECLASSIFIED, "operations", (Claim.TIMING,), partial(coverage.check_declassified, library))
    if library.folder.options["parts"] != "field":
        yield Task(coverage.WIPING, "operations", (Claim.MEMORY,), coverage.unchecked_wiping)
    for name in coverage.untimed(library):
        yield Task(name, "operations", (Claim.TIMING,), partial(coverage.unchecked_timing, name))


def plan(inventory: Inventory, settings: Settings, contracts: Contracts) -> list[Task]:
    library = inventory.library
    refusals = [Task(name, PREMISES, tuple(Claim), partial(_refuse, fault)) for name, fault in inventory.faults.items()]
    if library.broken:  # the rest of the plan would have to read those files
        return refusals
    return [
        *refusals,
        *_premises(library),
        *_routines(inventory, settings.seconds),
        *_curve(library),
        *_cbmc(inventory, settings),
        *_public_functions(library, settings.full),
        *contracts.public_tasks(),
    ]
