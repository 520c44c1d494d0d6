"""Proves one function against its contract."""

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.functions.build import Build
from ecgen_verify.functions.executor.loops import UnknownVariable
from ecgen_verify.functions.executor.machine import Instance, Machine, Proof
from ecgen_verify.functions.executor.paths import Path, Search, Trail, explore
from ecgen_verify.functions.executor.proving import Proving
from ecgen_verify.functions.executor.terms import forget_terms
from ecgen_verify.source.c.types import Unmodelled

_MOST_GUESSES = 200


def prove(build: Build, instance: Instance, verbose: bool = False) -> Proof:
    """Raises a `Fault` unless the contract holds, given all that the result lists."""
    try:
        return _prove(build, instance, Proof(Search(verbose=verbose)))
    except UnknownVariable as unknown:
        # Hints are checked, so a wrong guess at a variable's new name only fails.
        guesses = _guesses(unknown, {})
        for _ in range(_MOST_GUESSES):
            if not guesses:
                break
            renamed = guesses.pop()
            try:
                return _prove(build, instance, Proof(renamed=renamed))
            except UnknownVariable as another:
                guesses += _guesses(another, renamed)
            except Exception:  # a variable of another type can upset a hint in any way
                continue
        raise


def _guesses(unknown: UnknownVariable, renamed: dict[tuple[str, str], str]) -> list[dict[tuple[str, str], str]]:
    return [renamed | {(unknown.function, unknown.name): other} for other in unknown.others]


def _prove(build: Build, instance: Instance, proof: Proof) -> Proof:
    name, fixed = instance
    contract, callee = build.contract(name), build.find(name)
    if contract is None or callee is None:
        raise Fault(Claim.DEFINED, f"no C file defines {name}" if contract else f"{name} has no contract")
    location, finished = callee.unit.entries[callee.symbol].piece.location, list[Path]()

    def follow(path: Path) -> None:
        call = Proving(Machine(build, proof, path), callee, fixed)
        contract.describe(call, *call.arguments)
        if not call.has_run:
            raise Fault(Claim.DEFINED, f"the contract of {name} never runs it")
        if not finished and path.possible():
            finished.append(path)

    def located(trail: Trail) -> None:
        path = Path(proof.search, trail)
        path.location = location
        try:
            follow(path)
        except Fault as fault:
            fault.location = fault.location or path.location
            raise
        except Unmodelled as error:
            raise Fault(Claim.DEFINED, f"the prover does not model {error}", path.location) from None
        except RecursionError:
            raise Fault(Claim.DEFINED, "calls or expressions nest too deeply", path.location) from None

    try:
        explore(proof.search, located)
    finally:
        forget_terms()
    if not finished:
        raise Fault(Claim.VALUE, "not proved: no input that the contract permits reaches the end", location)
    return proof
