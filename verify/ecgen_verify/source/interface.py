"""What the C declares of the assembly, held against what the assembly's proofs take for granted."""

import re
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ecgen_verify.claims import Claim, Fault, Result, Status
from ecgen_verify.folder import Folder
from ecgen_verify.machine.assembly import assemble
from ecgen_verify.machine.errors import ToolFailure
from ecgen_verify.machine.kernels import is_assembly
from ecgen_verify.machine.tools import attempt
from ecgen_verify.source.c.machine import Machine
from ecgen_verify.source.c.scope import Scope
from ecgen_verify.source.c.types import VOID, Integer, PointerTo, Struct, Unmodelled, cell_types
from ecgen_verify.source.c.units import Entry, Unit
from ecgen_verify.source.calls import parameters
from ecgen_verify.source.dialects import Dialect, dialects
from ecgen_verify.source.library import Library
from ecgen_verify.specs.compression import HASH_OF, STORED_BITS

NAME = "types"

# The types in which the product, or the runtime, holds words for the routines.
_HOLDERS = ("fe", "sc", "fp", "fe_wide", "group", "nonce", "prepared_key", "workspace")
_PASSIVE_SECTION = re.compile(r"\.(text|rodata|data|bss|eh_frame|note\.gnu\.property)")


def _element_words(library: Library) -> dict[str, int]:
    layouts = library.folder.layouts
    fe = layouts["fe"]
    words = {name: layout.words for name, layout in layouts.items()}
    return words | {"word": 1, "fe_wide": (2 * fe.coefficients - 1) * fe.wide_words}


class _Declarations:
    """Of one translation unit."""

    def __init__(self, library: Library, dialect: Dialect, unit: Unit) -> None:
        self.library, self.folder, self.unit = library, library.folder, unit
        self.scope = Scope(Machine(library, dialect), unit)
        self.word = Integer(self.folder.word_bits, False)

    def check(self) -> None:
        folder = self.folder
        assembled = [name for name in folder.routines if is_assembly(folder, name)]
        for name in (*_element_words(self.library), *assembled):
            check = self._prototype if name in assembled else self._element
            if entry := self.unit.entries.get(folder.symbol(name)):
                try:
                    check(name, entry)
                except Unmodelled as error:
                    raise Fault(Claim.DEFINED, f"the prover does not model {error}", entry.piece.location) from None

    def words_in(self, name: str) -> int:
        cells = cell_types(self.scope.named_type(self.folder.symbol(name)))
        if set(cells) != {self.word}:
            raise Fault(Claim.MEMORY, f"{name} is not made of unsigned words of {self.word.bits} bits", self.unit.file)
        return len(cells)

    def _element(self, name: str, entry: Entry) -> None:
        found, needed = self.words_in(name), _element_words(self.library)[name]
        if found != needed:
            raise Fault(Claim.MEMORY, f"{name} has {found} words, and the routines use {needed}", entry.piece.location)

    def _prototype(self, routine: str, entry: Entry) -> None:
        def require(holds: bool, detail: str) -> None:
            if not holds:
                raise Fault(Claim.CONVENTION, f"{routine} is declared {detail}", entry.piece.location)

        require(entry.kind == "prototype", "as something other than the assembly's routine")
        result, kinds = self.scope.signature(entry.node)
        formal = parameters(self.library, routine)
        require(result == VOID and len(kinds) == len(formal), "with other parameters, or a result")
        word = Integer(STORED_BITS, False) if routine in HASH_OF else self.word
        for kind, parameter in zip(kinds, formal, strict=True):
            target = kind.target if isinstance(kind, PointerTo) else None
            whole = isinstance(target, Struct) and target.cells == (self.word,) * parameter.words
            require(
                whole or target == word,
                f"with a type for {parameter.name} that is not its {parameter.words} words",
            )
        if self.folder.target == "mcs51":
            spaces = _spaces_of_the_assembly(self.library, routine)
            require(self._spaces(entry) == spaces, "with its arguments in other memory")
        if self.folder.target == "avr":
            require(not {"__flash", "__memx"}.intersection(self._spaces(entry)), "with its arguments in other memory")

    @staticmethod
    def _spaces(entry: Entry) -> list[str]:
        """A compiler's keywords decide how arguments are passed, though the C means the same without them."""
        return re.findall(r"\b__\w+|\*", entry.piece.text)


@lru_cache(maxsize=64)  # every unit declares every routine
def _spaces_of_the_assembly(library: Library, routine: str) -> list[str]:
    symbol = f"_{library.folder.symbol(routine)}"
    external = assemble(library.folder).program(symbol).image.external
    spaces = ["__xdata", "*"]
    for number in range(2, len(parameters(library, routine)) + 1):
        spaces += ["__xdata", "*"] if f"{symbol}_PARM_{number}" in external else ["__xdata", "*", "__data"]
    return spaces


def _layout_conditions(declared: _Declarations) -> Iterator[tuple[str, str]]:
    folder = declared.folder
    size = folder.word_bits // 8
    alignment = min(size, 2) if folder.target == "m68k" else size
    for name in _HOLDERS:
        if (symbol := folder.symbol(name)) in declared.unit.entries:
            yield f"{name}_is_misaligned", f"__alignof__({symbol}) % {alignment} == 0"
            if name != "workspace" and name != "nonce":
                yield f"{name}_is_padded", f"sizeof({symbol}) == {size * declared.words_in(name)}"


def _check_layout(declared: _Declarations) -> None:
    """The real compiler is asked, since its flags and attributes can pad or pack a structure."""
    folder = declared.folder
    lines = [f'#include "{folder.prefix}.h"']
    lines += [f"typedef char {name}[{condition} ? 1 : -1];" for name, condition in _layout_conditions(declared)]
    with tempfile.TemporaryDirectory(prefix="ecgen-") as directory:
        (file := Path(directory, "layout.c")).write_text("\n".join([*lines, ""]))
        done = attempt([*folder.compiler.for_c, "-w", "-iquote", ".", "-fsyntax-only", file], folder.compiler.directory)
    if wrong := re.search(r"(\w+)_is_(misaligned|padded)", done.stderr):
        raise Fault(Claim.MEMORY, f"as your compiler lays it out, {wrong[1]} is {wrong[2]} for the assembly")
    if done.returncode:
        raise ToolFailure(done.stderr.strip()[-1500:])


def _check_address_spaces(library: Library) -> None:
    """The proofs read C without the AVR's address spaces. So no pointer may pass to one that cannot hold it."""
    compiler = library.folder.compiler
    command = [word for word in compiler.for_c if word != "-w"]
    for file in library.files:
        done = attempt([*command, "-Waddr-space-convert", "-fsyntax-only", file], compiler.directory)
        if wrong := re.search(r"(?m)^(\S+:\d+):\d+: \w+: (conversion from address space .*?) \[", done.stderr):
            raise Fault(Claim.MEMORY, wrong[2], wrong[1])


def _check_sections(folder: Folder) -> None:
    """The proofs see only what a call runs, and start from an empty cache of the CPU's features."""
    image = assemble(folder).program(folder.symbol("fe_add")).image
    cache = image.addresses.get(folder.symbol("cpu_cache"))
    for section in image.sections:
        if not _PASSIVE_SECTION.fullmatch(section.name):
            raise Fault(Claim.DEFINED, f"the assembly has a section {section.name}, which may act without a call")
        if section.writable and (section.address, section.data) != (cache, bytes(4)):
            raise Fault(Claim.MEMORY, "the assembly has writable data other than an empty cache of the CPU's features")


def check_interface(library: Library) -> list[Result]:
    folder = library.folder
    own, *others = dialects(folder)
    for file in library.files:
        if file not in library.broken:
            _Declarations(library, own, library.unit(file)).check()
    for dialect in (own, *others):
        _Declarations(library, dialect, library.unit(library.header, dialect.macros)).check()
        # Otherwise the product would call something else than what was proved under that name.
        macros = library.macros_of(library.header, dialect.macros)
        if shadowed := [name for name in library.public_functions if folder.symbol(name) in macros]:
            raise Fault(Claim.DEFINED, f"a macro takes the place of {shadowed[0]}", library.header)
    if folder.target == "avr":
        _check_address_spaces(library)
    if folder.target not in ("c", "mcs51"):
        _check_sections(folder)
        _check_layout(_Declarations(library, own, library.unit(library.header)))
    return [Result(NAME, "", claim, Status.PROVED) for claim in (Claim.MEMORY, Claim.CONVENTION, Claim.DEFINED)]
