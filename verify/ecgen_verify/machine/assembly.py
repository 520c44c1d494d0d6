"""The folder's assembly files, assembled and linked as they are on disk."""

import hashlib
import tempfile
from functools import lru_cache
from pathlib import Path

from ecgen_verify.compiler import Compiler
from ecgen_verify.folder import Folder
from ecgen_verify.machine import link_8051
from ecgen_verify.machine.errors import ToolFailure
from ecgen_verify.machine.image import Image, read_elf
from ecgen_verify.machine.program import Program
from ecgen_verify.machine.targets import TARGETS, translator, usual_tools
from ecgen_verify.machine.tools import run

ELF_LINK = ("-nostdlib", "-static", "-Wl,--build-id=none", "-Wl,-Ttext=0x10000")


def _link_elf(compiler: Compiler, sources: list[Path], directory: Path) -> Image:
    """The user's own command assembles. Linking changes no instruction, so the core's usual tool does that."""
    objects = [directory / f"{source.stem}.o" for source in sources]
    for source, output in zip(sources, objects, strict=True):
        run([*compiler.for_assembly, "-c", source.name, "-o", output], compiler.directory)
    # What the assembly does not define lands at 0, where nothing may be read or run.
    unresolved = "-Wl,--unresolved-symbols=ignore-all"
    linker = usual_tools(compiler.core, compiler.for_assembly)
    flags = (*linker.flags, *ELF_LINK, *linker.link_flags, unresolved, "-Wl,-e,0,--no-warn-mismatch")
    run([linker.compiler, *flags, *objects, "-o", "image"], directory)
    return read_elf(directory / "image")


class Assembly:
    def __init__(self, compiler: Compiler, sources: list[Path]) -> None:
        self.translator = translator(compiler.core)
        self._programs: dict[tuple[Path, ...], Program] = {}
        self._failure: ToolFailure | None = None
        self._whole: Program | None = None
        self._modules = link_8051.Modules([])
        self._assembled: dict[str, bytes] = {}
        with tempfile.TemporaryDirectory(prefix="ecgen-") as name:
            try:
                if not sources:
                    raise ToolFailure("the folder has no assembly")
                if compiler.is_sdcc:
                    self._modules = link_8051.Modules(link_8051.assemble(source, Path(name)) for source in sources)
                    self._assembled = {file.name: file.read_bytes() for file in Path(name).iterdir()}
                else:
                    self._whole = Program(self.translator, _link_elf(compiler, sources, Path(name)))
            except ToolFailure as failure:
                self._failure = failure

    def program(self, symbol: str) -> Program:
        """One that holds this symbol, if any file defines it."""
        if self._failure:
            raise self._failure
        if self._whole:
            return self._whole
        files = tuple(self._modules.needed_by(symbol))
        if not files:
            raise ToolFailure(f"no assembly file defines {symbol}")
        if files not in self._programs:
            with tempfile.TemporaryDirectory(prefix="ecgen-") as name:
                copies = [Path(name, file.name) for file in files]
                for copy in (each.with_suffix(suffix) for each in copies for suffix in (".rel", ".lst")):
                    copy.write_bytes(self._assembled[copy.name])
                self._programs[files] = Program(self.translator, link_8051.link(copies, Path(name)))
        return self._programs[files]

    def functions(self) -> list[str]:
        """The global ones, as the assembler names them."""
        if self._whole:
            return [symbol.name for symbol in self._whole.image.symbols if symbol.is_function and symbol.is_global]
        return sorted(self._modules.functions)

    def names(self) -> set[str]:
        """Of every function, the private ones too."""
        return {symbol.name for symbol in self._whole.image.symbols} if self._whole else set(self._modules.functions)

    def fingerprint(self) -> bytes:
        """Of what was assembled, wherever its text came from."""
        if self._whole:
            return b"".join(section.data for section in self._whole.image.sections)
        return b"".join(data for name, data in sorted(self._assembled.items()) if name.endswith(".rel"))


def assemble(folder: Folder) -> Assembly:
    """Kept until a file that the assembler could read changes."""
    digest = hashlib.sha256()
    for file in sorted(folder.path.iterdir()):
        if file.is_file() and file.suffix not in (".c", ".o", ".a", ".md"):
            digest.update(hashlib.sha256(file.name.encode()).digest() + hashlib.sha256(file.read_bytes()).digest())
    return _assemble(folder.compiler, TARGETS[folder.target].assembly, digest.digest())


@lru_cache(maxsize=2)
def _assemble(compiler: Compiler, pattern: str, _: bytes) -> Assembly:
    return Assembly(compiler, sorted(compiler.directory.glob(pattern)))
