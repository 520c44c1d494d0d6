"""Finds the routines that are on disk. The manifest cannot hide one, or move it, or change its kind."""

import re
from dataclasses import dataclass, replace

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.folder import Folder, Routine
from ecgen_verify.machine.assembly import assemble
from ecgen_verify.machine.targets import TARGETS
from ecgen_verify.source.library import Library
from ecgen_verify.specs.compression import HASH_OF, compression_parameters
from ecgen_verify.specs.contracts import contract

_ROUTINE = re.compile(
    r"(fe|sc|fp)_(add|sub|mul|sqr|neg|inv|half|mul_wide|reduce|encode|decode|copy|select|swap|is_zero|scale|dot"
    r"|add_times_a24|mul_less_(mul|sqr)|digits_(clear|push|scale|unscale|join)"
    r"|power_\w+|sqr_\d+|frobenius_\d+|divsteps(_start|_fg|_de|_de_next|_finish)?)"
)
_MAY_BE_PROGRAM = re.compile(r"(fe|sc|fp)_(mul|sqr|inv|encode|decode|power_\w+|sqr_\d+|frobenius_\d+)")
_ASSEMBLY = "assembly"  # stands for the file: the assembler is given them all


@dataclass(frozen=True)
class Inventory:
    folder: Folder  # with the routines as found
    library: Library
    functions: frozenset[str]  # every external one, without the prefix
    faults: dict[str, Fault]  # by routine or file


def _assembly_functions(folder: Folder) -> set[str]:
    if folder.target not in TARGETS:
        return set()
    target = TARGETS[folder.target]
    underscore = target.convention(folder.options).symbol_prefix
    return {name.removeprefix(underscore) for name in assemble(folder).functions()}


def _routine(library: Library, name: str, in_assembly: bool) -> Routine:
    folder = library.folder
    facts = folder.routines[name].facts if name in folder.routines else {}
    found = library.find(folder.symbol(name))
    if found and in_assembly:
        raise Fault(Claim.DEFINED, "is defined both in C and in assembly", found[1].piece.location)
    if not found and folder.target not in TARGETS:
        raise Fault(Claim.DEFINED, "no C file that the prover could read defines it")
    file = found[0].file if found else _ASSEMBLY
    if found and _MAY_BE_PROGRAM.fullmatch(name):
        called = (each.removeprefix(f"{folder.prefix}_") for each in found[1].piece.mentions)
        if any(map(_ROUTINE.fullmatch, called)) or "_power_" in name:
            return Routine(name, file, "program", (), facts)
    if name in HASH_OF and not found:
        derived = compression_parameters(name, folder.word_bits)
    else:
        derived = contract(replace(folder, routines={name: Routine(name, file, "kernel", (), facts)}), name).parameters
    parameters = tuple({"name": each.name, "words": each.words} for each in derived)
    return Routine(name, file, "kernel", parameters, facts)


def take_inventory(folder: Folder) -> Inventory:
    library, start = Library(folder), f"{folder.prefix}_"
    assembled, defined = _assembly_functions(folder), library.definitions
    try:
        library.unit(library.header)
    except Fault as fault:
        library.broken[library.header] = fault
    faults = dict(library.broken)
    kinds = {"function": set(assembled), "prototype": set()}
    for file in library.files:
        for name, entry in library.unit(file).entries.items() if file not in faults else ():
            if entry.kind in kinds and not entry.static:
                kinds[entry.kind].add(name)
    for symbol, files in defined.items():
        if len(files) > 1 or (symbol in assembled and not _ROUTINE.fullmatch(symbol.removeprefix(start))):
            faults[symbol.removeprefix(start)] = Fault(Claim.DEFINED, "is defined more than once", files[-1])
    read = {TARGETS[folder.target].assembly[1:]} if folder.target in TARGETS else set()
    for path in sorted(folder.path.iterdir()):
        if path.suffix == ".S" and path.suffix not in read:
            faults[path.name] = Fault(Claim.DEFINED, f"is assembly that the target {folder.target} does not have")
    named = (symbol.removeprefix(start) for symbols in kinds.values() for symbol in symbols if symbol.startswith(start))
    routines = {}
    compressions = (name for name in HASH_OF if folder.symbol(name) in assembled)  # in C they are no routines
    for name in sorted({*folder.routines, *filter(_ROUTINE.fullmatch, named), *compressions} - faults.keys()):
        try:
            routines[name] = _routine(library, name, folder.symbol(name) in assembled)
        except Fault as fault:
            faults[name] = fault
    library.folder = replace(folder, routines=routines)
    return Inventory(library.folder, library, frozenset(name.removeprefix(start) for name in kinds["function"]), faults)
