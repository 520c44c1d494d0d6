"""Proves the point formulas of a folder, from their C, against the group law."""

from ecgen_verify.claims import Claim, Result, Status
from ecgen_verify.group import edwards, ladders, montgomery, steps
from ecgen_verify.group.signatures import KEEPS
from ecgen_verify.group.state import SymbolicState
from ecgen_verify.source.library import Library

CLAIMS = (Claim.VALUE, Claim.MEMORY, Claim.TIMING, Claim.DEFINED)


def _contracts(library: Library) -> dict[str, tuple[steps.Case, ...]]:
    curve = library.folder.curve
    if library.folder.form == "montgomery":
        return montgomery.CONTRACTS
    if library.folder.form == "edwards":
        return montgomery.CONTRACTS | edwards.CONTRACTS
    return steps.CONTRACTS | ladders.CONTRACTS[type(curve)] if curve else {}


def formulas(library: Library) -> list[str]:
    folder = library.folder
    return [name for name in _contracts(library) if folder.symbol(name) in library.definitions]


def prove_formula(library: Library, formula: str) -> list[Result]:
    for dialect in library.dialects_for(formula, every_model=False):
        for case in _contracts(library)[formula]:
            case(state := SymbolicState(library, dialect, formula))
            if library.folder.form == "weierstrass":  # the other forms' cases say themselves what is kept
                state.keeps(*KEEPS.get(formula, ()))
    cites = library.folder.form == "edwards" and formula in edwards.RESTING_ON_COMPLETENESS
    lemmas = [Result(formula, "", "lemma", Status.ASSUMED, edwards.COMPLETENESS)] * cites
    reached = {symbol for symbol, _ in library.reached(library.folder.symbol(formula))}
    helpers = ["load"] if library.folder.symbol("load") in reached else []  # its C is run, not taken for granted
    return [*(Result(formula, "", claim, Status.PROVED, covers=helpers) for claim in CLAIMS), *lemmas]
