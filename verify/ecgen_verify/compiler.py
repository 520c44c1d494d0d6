"""How the user compiles a folder: the commands of its Makefile, with the compiler and flags that they add."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path

from ecgen_verify.machine.cores import Core, core_of
from ecgen_verify.machine.errors import CannotJudge, MissingTool, ToolFailure
from ecgen_verify.machine.targets import TARGETS, Target
from ecgen_verify.machine.tools import run

Words = tuple[str, ...]

# Variables of the environment that would change what make prints.
_AMBIENT = ("CC", "AS", "AR", "CFLAGS", "CPPFLAGS", "MAKEFLAGS", "MAKELEVEL", "MAKEFILES", "MFLAGS", "GNUMAKEFLAGS")
_ARCHIVER = re.compile(r"(.*-|sd)?ar")
_HOUSEKEEPING = re.compile(rf"rm|mkdir|echo|sdas8051|(.*-|sd)?(ranlib|size)|{_ARCHIVER.pattern}")
_LIBRARY_FLAGS = ("-O2", "-std=c99", "-ffreestanding", "-fno-stack-protector", "-ffunction-sections", "-fdata-sections")


@dataclass(frozen=True)
class Compiler:
    directory: Path  # where it runs, so that paths among the flags mean what they do to make
    program: Words
    c_flags: Words
    assembly_flags: Words
    added: Words = ()  # after either
    other_commands: Words = ()  # of the Makefile, which the prover does not follow

    @property
    def for_c(self) -> list[str]:
        return [*self.program, *self.c_flags, *self.added]

    @property
    def for_assembly(self) -> list[str]:
        return [*self.program, *self.assembly_flags, *self.added]

    @property
    def is_sdcc(self) -> bool:
        return _is_sdcc(self.program)

    @property
    def name(self) -> str:
        """Short, to tell the runs of one report apart."""
        levels = [flag for flag in self.c_flags if flag.startswith("-O")]
        overridden = any(flag.startswith("-O") for flag in self.added)
        return " ".join([Path(self.program[0]).name, *self.added, *([] if overridden else levels[-1:])])

    @cached_property
    def version(self) -> str:
        return run([*self.program, "--version"], self.directory).partition("\n")[0].strip()

    @cached_property
    def macros(self) -> dict[str, str]:
        """Those that it defines before it reads a C file."""
        return self._predefined(self.for_c, ".c")

    @cached_property
    def assembly_macros(self) -> dict[str, str]:
        return self._predefined(self.for_assembly, ".S")

    def _predefined(self, command: list[str], suffix: str) -> dict[str, str]:
        with tempfile.TemporaryDirectory(prefix="ecgen-") as name:
            (empty := Path(name, f"empty{suffix}")).write_text("\n")
            try:
                return defined_macros(run([*command, "-E", "-dM", empty], self.directory))
            except ToolFailure as failure:
                raise CannotJudge(f"the prover cannot use `{shlex.join(command)}`: {failure}") from None

    @cached_property
    def core(self) -> Core:
        if not {"__GNUC__", "__SDCC"} & self.macros.keys():
            raise CannotJudge(f"{self.program[0]} is not gcc, clang or SDCC, so the prover cannot judge its code")
        return core_of(self.for_c, self.macros)

    def with_program(self, program: Sequence[str], target: Target) -> "Compiler":
        if shutil.which(program[0]) is None:
            raise MissingTool(f"the compiler {program[0]} is not installed")
        first = str(Path(program[0]).absolute()) if "/" in program[0] else program[0]
        words = (first, *program[1:])
        if _is_sdcc(words) != self.is_sdcc:
            # The Makefile's flags mean nothing to the other family.
            flags = _usual_flags(TARGETS["mcs51"] if _is_sdcc(words) else TARGETS["x86-64"])
            return replace(self, program=words, c_flags=flags, assembly_flags=())
        if any("clang" in Path(word).name for word in words):
            words += target.clang_flags
        return replace(self, program=words)


def _is_sdcc(program: Words) -> bool:
    return any("sdcc" in Path(word).name for word in program)


def _usual_flags(target: Target) -> Words:
    return (*target.flags, "--std-c99") if target.compiler == "sdcc" else (*target.flags, *_LIBRARY_FLAGS)


def defined_macros(listing: str) -> dict[str, str]:
    """From the output of -dM. A definition starts with the macro's parameters, if it has any."""
    return {name: rest.strip() for name, rest in re.findall(r"(?m)^#define (\w+)(.*)", listing)}


def compiler_of(directory: Path, target: Target, cc: str | None, cflags: Words) -> Compiler:
    makefile = directory / "Makefile"
    text = makefile.read_text(errors="replace") if makefile.is_file() else None
    return _compiler(directory.resolve(), text, target, (cc or "").strip(), cflags)


@lru_cache(maxsize=4)
def _compiler(directory: Path, makefile: str | None, target: Target, cc: str, cflags: Words) -> Compiler:
    found = Compiler(directory, (target.compiler,), _usual_flags(target), target.flags, cflags)
    if makefile is not None:
        found = _as_make_does(found, makefile)
    if any(flag.startswith("-mmcu=") for flag in cflags):  # avr-gcc refuses a second one
        found = replace(found, c_flags=_without_chip(found.c_flags), assembly_flags=_without_chip(found.assembly_flags))
    return found.with_program(shlex.split(cc), target) if cc else found


def _without_chip(flags: Words) -> Words:
    return tuple(flag for flag in flags if not flag.startswith("-mmcu="))


def _make_commands(directory: Path, makefile: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory(prefix="ecgen-") as name:
        (copy := Path(name, "Makefile")).write_text(makefile)  # with plain line ends
        try:
            text = run(["make", "--dry-run", "--always-make", "--no-print-directory", "-f", copy], directory, _AMBIENT)
            return [shlex.split(line) for line in text.replace("\\\n", " ").splitlines() if line.strip()]
        except (ToolFailure, ValueError) as failure:
            raise CannotJudge(f"{directory / 'Makefile'}: cannot tell how it compiles the library: {failure}") from None


def _as_make_does(usual: Compiler, makefile: str) -> Compiler:
    where = usual.directory / "Makefile"
    commands: dict[str, Words] = {}  # by the suffix of the source
    others = []
    every_command = _make_commands(usual.directory, makefile)
    made = {word for words in every_command if not _ARCHIVER.fullmatch(Path(words[0]).name) for word in words}
    for words in every_command:
        compound = any(re.search(r"[&|;>`]|\$\(", word) for word in words)
        if compound or "-c" not in words or _ARCHIVER.fullmatch(Path(words[0]).name):
            # An archive may hold only what was compiled here.
            foreign = [word for word in words if word.endswith((".o", ".rel")) and word not in made]
            if compound or foreign or not _HOUSEKEEPING.fullmatch(Path(words[0]).name):
                others.append(shlex.join(words))
            continue
        source, command = _split_compilation(words)
        if source.parent != Path() or source.suffix not in (".c", ".S") or not (usual.directory / source).is_file():
            raise CannotJudge(f"{where}: it compiles {source}, which is not among the folder's sources")
        if commands.setdefault(source.suffix, command) != command:
            raise CannotJudge(f"{where}: it compiles {source} with flags of its own, and the prover takes one set")
    if ".c" not in commands:
        raise CannotJudge(f"{where}: plain `make` compiles no C, so the prover cannot tell how you compile it")
    program = tuple(takewhile(lambda word: not word.startswith("-"), commands[".c"]))
    assembly = commands.get(".S", (*program, *usual.assembly_flags))
    return replace(
        usual,
        program=program,
        c_flags=commands[".c"][len(program) :],
        assembly_flags=assembly[len(program) :],
        other_commands=tuple(others),
    )


def _split_compilation(words: list[str]) -> tuple[Path, Words]:
    """The source, and the command without the names of this one file."""
    source, kept = "", []
    for before, word in zip(["", *words], words, strict=False):
        if word.endswith((".c", ".S", ".s")) and before not in ("-o", "-include"):
            source = word
        elif word not in ("-c", "-o", "-MF", "-MT", "-MD", "-MMD", "-MP") and before not in ("-o", "-MF", "-MT"):
            kept.append(word)
    return Path(source), tuple(kept)
