"""The library as the user compiles it, linked with the harness."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from ecgen_verify.compiler import Compiler
from ecgen_verify.machine import link_8051
from ecgen_verify.machine.assembly import ELF_LINK
from ecgen_verify.machine.errors import CannotJudge, ToolFailure
from ecgen_verify.machine.image import Image, read_elf
from ecgen_verify.machine.targets import usual_tools
from ecgen_verify.machine.tools import run
from ecgen_verify.machine.whole.harness import Harness
from ecgen_verify.machine.whole.lines import Lines, elf_lines, listed_lines


class DoesNotFit(Exception):
    """An 8051 cannot hold these functions together."""


class Build:
    """Compiled into `directory`, so that what the library declares public reaches the harness."""

    def __init__(self, harness: Harness, compiler: Compiler, directory: Path) -> None:
        self.harness, self.folder, self.compiler, self.directory = harness, harness.folder, compiler, directory
        self.sources = sorted(compiler.directory.glob("*.c"))
        (marks := directory / "marks.h").write_text(harness.declassifier)
        if compiler.is_sdcc:
            self.objects = [link_8051.assemble(file, directory) for file in sorted(compiler.directory.glob("*.asm"))]
            self.objects += [self._compile(file, compiler.for_c, f"-Wp-include,{marks}") for file in self.sources]
        else:
            # Line tables change no instruction. Only the C has them, since the assembly's paths are proved.
            assembly = sorted(compiler.directory.glob("*.S"))
            self.objects = [self._compile(file, compiler.for_assembly, "-g0") for file in assembly]
            with_marks = ("-w", "-g1", "-gdwarf-4", "-include", str(marks))
            self.objects += [self._compile(file, compiler.for_c, *with_marks) for file in self.sources]

    def _compile(self, source: Path, command: Sequence[str], *flags: str) -> Path:
        output = self.directory / f"{source.stem}{'.rel' if self.compiler.is_sdcc else '.o'}"
        run([*command, *flags, "-c", source, "-o", output], self.compiler.directory)
        return output

    def _harness(self, functions: Collection[str], *flags: str) -> Path:
        # No source of the folder's is likely to share this name.
        (source := self.directory / "harness0.c").write_text(self.harness.source(functions))
        quiet = ("--disable-warning", "85") if self.compiler.is_sdcc else ("-w", "-g0", "-fno-lto")
        return self._compile(source, self.compiler.for_c, "-I.", *quiet, *flags)

    def for_valgrind(self, *flags: str) -> Path:
        harness, program = self._harness(self.harness.functions, "-DUNDER_VALGRIND", *flags), self.directory / "program"
        # Valgrind would need the symbols of a dynamic linker, which few machines have for 32 bits.
        self._link([*self.compiler.for_c, "-static", harness, *self.objects, "-o", program])
        return program

    def for_lifting(self, functions: Collection[str]) -> tuple[Image, Lines]:
        harness = self._harness(functions)
        if self.compiler.is_sdcc:
            return self._link_8051(harness)
        tools = usual_tools(self.compiler.core, self.compiler.for_c)
        # With link-time optimisation it is the link that makes the code.
        optimises = any(flag.startswith("-flto") for flag in self.compiler.for_c)
        linker = self.compiler.for_c if optimises else [tools.compiler, *tools.flags]
        # The compiler's helpers are linked so that they are checked too; Debian's hold 68020 instructions.
        helpers = ["-lgcc"] * (tools.isa != "68000")
        options = "-Wl,-e,step,-u,public_port,--gc-sections,--no-warn-mismatch"
        image = self.directory / "image"
        flags = ("-g1", "-gdwarf-4", *ELF_LINK, *tools.link_flags, options)
        self._link([*linker, *flags, harness, *self.objects, *helpers, "-o", image])
        return read_elf(image), elf_lines(image)

    def _link(self, command: Sequence[str | Path]) -> None:
        try:
            run(command, self.compiler.directory)
        except ToolFailure as failure:
            missing = set(re.findall(r"undefined reference to [`'](\w+)'", str(failure)))
            words = {word for file in self.sources for word in re.findall(r"\w+", file.read_text(errors="replace"))}
            if missing & words or "multiple definition" in str(failure):
                raise
            # The folder is not at fault: these flags need a runtime, or a linker, that the prover does not have.
            raise CannotJudge(f"the prover cannot link what `{self.compiler.name}` compiles: {failure}") from None

    def _link_8051(self, harness: Path) -> tuple[Image, Lines]:
        listed = run([*self.compiler.for_c, "--print-search-dirs"], self.directory).partition("libdir:")[2]
        libraries = [f"-k {path}" for path in listed.partition("libpath:")[0].split()]
        libraries += [f"-l {name}" for name in ("mcs51", "libsdcc", "libint", "liblong", "liblonglong")]
        modules = link_8051.Modules([*self.objects, harness]).needed_by("_step")
        try:
            image = link_8051.link(modules, self.directory, libraries)
        except ToolFailure as failure:
            if re.search("Insufficient|Could not get", str(failure)):
                raise DoesNotFit from None
            raise
        return image, listed_lines(module.with_suffix(".rst") for module in modules if module != harness)
