"""Constant time of whole operations, as compiled.

One run with the secrets marked stands for every secret, but for one public input only. So it is reported as tested,
and the lines that no run reached as unchecked.
"""

import platform
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from ecgen_verify.claims import Claim, Fault, Result, Status
from ecgen_verify.compiler import Compiler
from ecgen_verify.folder import HASH_NAMES, Folder
from ecgen_verify.machine.errors import CannotJudge, ToolFailure
from ecgen_verify.machine.isa import x86_features as features
from ecgen_verify.machine.kernels import reached_functions
from ecgen_verify.machine.targets import TARGETS
from ecgen_verify.machine.whole.build import Build, DoesNotFit
from ecgen_verify.machine.whole.calls import Arena, Calls, Device, WrongResult
from ecgen_verify.machine.whole.clamped import EDWARDS, MONTGOMERY
from ecgen_verify.machine.whole.group import GROUP
from ecgen_verify.machine.whole.harness import Harness
from ecgen_verify.machine.whole.lifted import LiftedDevice
from ecgen_verify.machine.whole.lines import in_words
from ecgen_verify.machine.whole.scenarios import ANY_FORM, FIELD_FUNCTIONS, WEIERSTRASS, Inputs, Scenario
from ecgen_verify.machine.whole.under_valgrind import ValgrindDevice, runnable_features
from ecgen_verify.source.library import Library

FIELD = "field"  # the row for all the field's functions, of which most have rows from their proofs
UNREACHED = "unreached"

_BY_FORM = {"weierstrass": (*WEIERSTRASS, *GROUP), "montgomery": MONTGOMERY, "edwards": EDWARDS}
_LEVELS = ("-O0", "-Os", "-O2", "-O3")
# Each feature is off in some and on in others. CPUs have gained them in this order.
_GENERATIONS = (
    features.KNOWN,
    features.KNOWN | features.PCLMUL,
    features.KNOWN | features.PCLMUL | features.AVX2 | features.ADX,
    features.EVERY,
)
# On a curve smaller than this a nonce may be unusable, or a forgery valid, by chance. Other inputs are then drawn.
_TOY_ORDER, _TOY_DRAWS = 1 << 40, 30


def compilers(folder: Folder, full: bool) -> list[Compiler]:
    own = folder.compiler
    if not full:
        return [own]
    if own.is_sdcc:
        goals = ((), ("--opt-code-speed",), ("--opt-code-size",))
        return [replace(own, added=(*own.added, *goal)) for goal in goals]
    target = TARGETS.get(folder.target, TARGETS["x86-64"])
    families = [own]
    if not folder.cc and target.isa not in ("68000", "avr"):
        gcc = "gcc" if target.compiler == "cc" else target.compiler
        families = [own.with_program([program], target) for program in (gcc, "clang")]
    return [replace(family, added=(*own.added, level)) for family in families for level in _LEVELS]


def _scenarios(library: Library) -> list[Scenario]:
    """A hash that the product supplies is declared, but it is not the folder's to answer for."""
    external = {f"{name}_update" for name in HASH_NAMES if library.folder.options[name] == "external"}
    declared = set(library.public_functions) - external
    scenarios = (*ANY_FORM, *_BY_FORM[library.folder.form])
    return [scenario for scenario in scenarios if declared.issuperset(scenario.functions)]


def functions_run(library: Library) -> list[str]:
    return [function for scenario in _scenarios(library) for function in scenario.functions]


def _rows(folder: Folder, function: str) -> list[str]:
    return [FIELD] * (function in FIELD_FUNCTIONS) + [function] * (function not in folder.routines)


def _play(folder: Folder, calls: Calls, scenario: Scenario) -> None:
    draws = _TOY_DRAWS if folder.curve and folder.curve.order < _TOY_ORDER else 1
    for seed in range(draws):
        calls.arena = Arena()
        try:
            scenario.run(calls, Inputs(folder, calls, seed))
        except WrongResult:
            if seed == draws - 1:
                raise
        else:
            return


def _verdicts(library: Library, calls: Calls) -> Iterator[tuple[str, Status, str, str]]:
    """Each function with its status, the detail and the place."""
    folder = library.folder
    for scenario in _scenarios(library):
        usual = Status.TESTED, f"run {calls.device.method}, with the secrets marked"
        try:
            _play(folder, calls, scenario)
        except DoesNotFit:
            usual = Status.UNCHECKED, f"not run, since {calls.last} does not fit an 8051 beside the harness"
        except Fault as fault:
            calls.faults[calls.last] = fault
            usual = Status.UNCHECKED, f"not run to the end, since {calls.last} failed"
        for function in scenario.functions:
            found = calls.faults.get(function)
            if found is None:
                yield function, *usual, ""
            elif found.claim == Claim.TIMING and folder.options["timing"] == "variable":
                detail = f"NOT constant-time, which timing=variable permits: {found.detail}"
                yield function, Status.ASSUMED, detail, found.location
            else:
                yield function, Status.FAILED, found.detail, found.location


def _path(build: Build, cached: int | None) -> str:
    return build.compiler.name if cached is None else f"{build.compiler.name}, {features.names(cached)}"


def _run_on(library: Library, build: Build, device: Device, paths: Sequence[int | None]) -> list[Result]:
    results: dict[tuple[str, str], Result] = {}
    for cached in paths:
        path = _path(build, cached)
        for function, status, detail, location in _verdicts(library, Calls(device, list(build.harness.steps), cached)):
            for row in _rows(library.folder, function):
                result = Result(row, path, Claim.TIMING, status, detail, location)
                results[row, path] = max(
                    results.get((row, path), result), result, key=lambda each: each.status.weakness
                )
    return list(results.values())


def _lifted(library: Library, build: Build, paths: Sequence[int | None]) -> list[Result]:
    folder = library.folder
    # With a cache, x86-64's kernels pass by themselves. Elsewhere they may need what only their proofs show.
    trusts = folder.target != "x86-64" or folder.options["cache"] == "no"
    with closing(LiftedDevice(build, reached_functions(folder) if trusts else ())) as device:
        results = _run_on(library, build, device, paths)
        if lines := device.unreached():
            detail = f"no run reached all of {len(lines)} lines"
            results.append(
                Result(UNREACHED, build.compiler.name, Claim.TIMING, Status.UNCHECKED, detail, in_words(lines))
            )
    return results


def _under_valgrind(library: Library, build: Build, paths: Sequence[int | None]) -> list[Result]:
    runnable = [cached for cached in paths if cached is None or not cached & ~runnable_features()]
    with closing(ValgrindDevice(build, dispatches=None not in paths)) as device:
        results = _run_on(library, build, device, runnable)
    unchecked = partial(Result, UNREACHED, claim=Claim.TIMING, status=Status.UNCHECKED)
    results += [
        unchecked(_path(build, each), detail="valgrind cannot run it") for each in paths if each not in runnable
    ]
    return [*results, unchecked(build.compiler.name, detail="valgrind does not say which lines it has run")]


def _results(library: Library, build: Build) -> list[Result]:
    folder, isa = library.folder, build.compiler.core.isa
    dispatches = folder.target == "x86-64" and folder.options["cpu"] == "auto"
    paths: list[int | None] = [*_GENERATIONS] if dispatches else [None]
    runs_here = not isa or isa == platform.machine().replace("_", "-")
    try:
        if not isa:
            raise CannotJudge(f"the prover cannot lift the code of `{build.compiler.name}`")
        return _lifted(library, build, paths)
    except CannotJudge:
        # Valgrind cannot allow a secret address and go on tracking what was loaded from it.
        if not runs_here or folder.options["cache"] == "no":
            raise
    return _under_valgrind(library, build, paths)


def check_operations(library: Library, compiler: Compiler) -> list[Result]:
    functions = functions_run(library)
    with tempfile.TemporaryDirectory(prefix="ecgen-") as name:
        try:
            return _results(library, Build(Harness(library, functions), compiler, Path(name)))
        except ToolFailure as failure:
            rows = dict.fromkeys(row for function in functions for row in _rows(library.folder, function))
            return [Result(row, compiler.name, Claim.TIMING, Status.FAILED, str(failure)) for row in rows]
