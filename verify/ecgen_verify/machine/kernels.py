"""Proves a folder's assembly kernels."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ecgen_verify.claims import Claim, Fault, FrontEnd, Result, Status
from ecgen_verify.folder import Folder
from ecgen_verify.graph import Graph
from ecgen_verify.machine.front_end import front_ends, zeros
from ecgen_verify.machine.targets import TARGETS
from ecgen_verify.specs.kernels import prove_kernel

Prover = Callable[[Folder, str, FrontEnd, float], list[Result]]


def is_assembly(folder: Folder, routine: str) -> bool:
    return folder.target in TARGETS and not folder.routines[routine].file.endswith((".c", ".h"))


def prove_assembly(folder: Folder, routine: str, seconds: float = 300.0, prove: Prover = prove_kernel) -> list[Result]:
    """Every claim about one kernel, on each dispatch path, with `seconds` of CPU time for each path."""
    results = []
    for front_end in front_ends(folder, routine):
        for result in prove(folder, routine, front_end, seconds):
            if front_end.leak and result.claim == Claim.TIMING and result.status == Status.PROVED:
                detail = f"NOT constant-time, which timing=variable permits: {front_end.leak.detail}"
                result = replace(result, status=Status.ASSUMED, detail=detail, location=front_end.leak.location)
            results.append(replace(result, covers=front_end.helpers) if result.claim == Claim.VALUE else result)
    return results


def reached_functions(folder: Folder) -> set[str]:
    """The assembly functions that the kernels run through, and so their proofs: private helpers among them."""
    reached: set[str] = set()
    for routine in filter(partial(is_assembly, folder), folder.routines):
        for front_end in front_ends(folder, routine):
            with suppress(Fault):  # the kernel's proof reports it
                front_end.execute(Graph(), routine, zeros(folder, routine))
                reached |= front_end.visited
    return reached
