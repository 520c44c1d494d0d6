"""Every branch of an #if that some build could take is read by the prover, or changes nothing, or is refused.

A file's directives are walked once knowing only the folder's own macros, which gives the branches that a build could
take, and once for each dialect, which gives the branches that the proofs have read.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ecgen_verify.claims import Claim, Result, Status
from ecgen_verify.folder import Folder
from ecgen_verify.source.c.types import Unmodelled
from ecgen_verify.source.c.units import HARMLESS_PRAGMA, plain
from ecgen_verify.source.dialects import dialects
from ecgen_verify.source.directives import UNDEFINED, UNKNOWN, Branch, Conditional, Item, Line, holds, parse

NAME = "conditionals"
_DEEPEST_INCLUDE = 3
_INCLUDING = ("include", "include_next", "import")

# The assembly for another object format or convention cannot be assembled here. It is reported, not refused.
_OTHER_PLATFORMS = {
    "x86-64": {"__ELF__", "__APPLE__", "_WIN32", "__CYGWIN__", "__UEFI__", "__CET__", "WINDOWS_CONVENTION"},
    "aarch64": {"__ELF__", "__APPLE__", "__ARM_FEATURE_BTI_DEFAULT"},
    "avr": {"__AVR_HAVE_ELPMX__"},
}
# Lines on which nothing that is proved depends.
_INERT = re.compile(
    "|".join(
        (
            r'extern "C" \{',
            r"\.arch\s+[\w-]+|\.cfi_sections\s[^;]*|\.section\s+\.note\.GNU-stack[^;]*",
            r"typedef char \w+_must_\w+\[[^\];]*\? 1 : -1\];",  # it can only stop a build
            r"#define \w+_H",  # what an include guard hides is judged where it is tested
            r"#define \w+_STACK_WIPE_BYTES \d+",  # a product may choose any
        )
    )
)


class _Files:
    def __init__(self, folder: Folder) -> None:
        self.root = folder.path
        self.refusals: dict[str, str] = {}  # by place
        self._parsed: dict[Path, list[Item]] = {}

    def items(self, path: Path) -> list[Item]:
        if path not in self._parsed:
            self._parsed[path] = parse(path.read_text(errors="replace"), path.name)
        return self._parsed[path]

    def included(self, line: Line, directory: Path) -> Path | None:
        """None for a header of the compiler's."""
        named = re.fullmatch(r'"(.+)"|<(.+)>', line.text)
        if not named:
            self.refusals[line.place] = "a macro names the file to include"
            return None
        found = next((path for base in (directory, self.root) if (path := base / named[0][1:-1]).is_file()), None)
        if found and named[2]:
            self.refusals[line.place] = f"the folder has a {named[2]} of its own, which only some builds will find"
        return found


class _Walk:
    """One translation unit. `outside` gives the macros that the folder has not defined."""

    def __init__(self, files: _Files, outside: Callable[[str], str]) -> None:
        self.files, self.outside = files, outside
        self.macros: dict[str, str] = {}
        self.possible: dict[Branch, Conditional] = {}
        self.certain: set[Branch] = set()
        self._including: list[Path] = []

    def lookup(self, name: str) -> str:
        return self.macros[name] if name in self.macros else self.outside(name)

    def file(self, path: Path, certain: bool = True) -> "_Walk":
        if path not in self._including:
            self._including.append(path)
            self._items(self.files.items(path), certain)
            self._including.pop()
        return self

    def _items(self, items: Sequence[Item], certain: bool) -> None:
        for item in items:
            if isinstance(item, Conditional):
                self._conditional(item, certain)
            elif item.directive in ("define", "undef") and (named := re.match(r"(\w+)(.*)", item.text)):
                self.macros[named[1]] = named[2].strip() if item.directive == "define" else UNDEFINED
            elif item.directive in _INCLUDING and (path := self.files.included(item, self._including[-1].parent)):
                self.file(path, certain)

    def _conditional(self, conditional: Conditional, certain: bool) -> None:
        candidates = []
        for branch in conditional.branches:
            value = holds(branch.condition, self.lookup)
            if value is not False and not _stops(branch):
                candidates.append(branch)
            if value:
                break
        if len(candidates) == 1:
            self.possible[candidates[0]] = conditional
            if certain:
                self.certain.add(candidates[0])
            self._items(candidates[0].items, certain)
            return
        before, outcomes = self.macros, []
        for branch in candidates:
            self.possible[branch] = conditional
            self.macros = dict(before)
            self._items(branch.items, certain=False)
            outcomes.append(self.macros)
        self.macros = dict(before)
        for name in {name for outcome in outcomes for name in outcome if outcome[name] != before.get(name)}:
            definitions = {outcome.get(name, self.outside(name)) for outcome in outcomes}
            self.macros[name] = definitions.pop() if len(definitions) == 1 else UNKNOWN


def _stops(branch: Branch) -> bool:
    """No build that takes this branch ships."""
    return any(isinstance(item, Line) and item.directive == "error" for item in branch.items)


def _essence(files: _Files, items: Sequence[Item], depth: int) -> str | None:
    """The text, without what changes no result. None if that is not one text for every build."""
    kept: list[str | None] = []
    for item in items:
        if isinstance(item, Conditional):
            kept.append(_shared_essence(files, item, depth))
        elif item.directive == "include" and depth and (path := files.included(item, files.root)):
            kept.append(_essence(files, files.items(path), depth - 1))
        else:
            text = f"#{item.directive} {item.text}" if item.directive else item.text
            try:
                kept.append("" if _INERT.fullmatch(text) or HARMLESS_PRAGMA.match(text) else _spaced(text))
            except Unmodelled:
                return None
    return None if None in kept else "\n".join(filter(None, kept))


def _spaced(text: str) -> str:
    return " ".join((text if text.startswith("#pragma") else plain(text)).split())


def _shared_essence(files: _Files, conditional: Conditional, depth: int = _DEEPEST_INCLUDE) -> str | None:
    last = next(number for number, branch in enumerate(conditional.branches) if branch.condition == "1")
    texts = {_essence(files, branch.items, depth) for branch in conditional.branches[: last + 1] if not _stops(branch)}
    if texts == {"}", ""} and conditional.branches[0].condition == "defined __cplusplus":
        return ""  # the end of extern "C"
    return None if len(texts) > 1 else next(iter(texts), "")


def _unsettled(folder: Folder, assembly: bool) -> Callable[[str], str]:
    """What is known of a macro in every build: include guards and the target's name are the folder's alone."""
    own = re.compile(rf"{folder.prefix.upper()}_((\w+_)?H|TARGET_\w+)")
    given = {"__ASSEMBLER__": "1" if assembly else UNDEFINED}
    if folder.target == "mcs51":
        given |= {"__SDCC": "4", "__SDCC_mcs51": "1"}
        given |= dict.fromkeys(("__GNUC__", "__clang__", "__ELF__", "__SIZEOF_INT128__"), UNDEFINED)
    elif folder.target != "c":
        given |= dict.fromkeys(("__SDCC", "__SDCC_mcs51"), UNDEFINED)
    return lambda name: UNDEFINED if own.fullmatch(name) else given.get(name, UNKNOWN)


def _readings(folder: Folder, assembly: bool) -> list[Mapping[str, str | None]]:
    """The macros with which the proofs read a file."""
    if assembly:
        return [folder.compiler.assembly_macros]
    return [{**folder.compiler.macros, **dict(dialect.settings)} for dialect in dialects(folder)]


def _definition(macros: Mapping[str, str | None], name: str) -> str:
    definition = macros.get(name)
    return UNDEFINED if definition is None else definition


def _unread(folder: Folder, files: _Files, source: Path) -> Iterator[Conditional]:
    assembly = source.suffix == ".S"
    unread = _Walk(files, _unsettled(folder, assembly)).file(source).possible
    for macros in _readings(folder, assembly):
        taken = _Walk(files, partial(_definition, macros)).file(source).certain
        unread = {branch: conditional for branch, conditional in unread.items() if branch not in taken}
    return iter(dict.fromkeys(unread.values()))


def _tested_macros(folder: Folder, conditional: Conditional) -> set[str]:
    names = re.findall(r"\b[A-Za-z_]\w*", " ".join(branch.condition for branch in conditional.branches))
    return {name.removeprefix(f"{folder.prefix.upper()}_") for name in names} - {"defined"}


def check_conditionals(folder: Folder) -> list[Result]:
    files, elsewhere, judged = _Files(folder), [], set()
    # The public header is a unit too: the product's own files include it.
    for source in [*sorted(folder.path.glob("*.[cS]")), *folder.path.glob(f"{folder.prefix}.h")]:
        for conditional in _unread(folder, files, source):
            if (conditional, source.suffix) in judged or _shared_essence(files, conditional) is not None:
                continue
            judged.add((conditional, source.suffix))
            platforms = _OTHER_PLATFORMS.get(folder.target, set()) if source.suffix == ".S" else set()
            if _tested_macros(folder, conditional) <= platforms:
                elsewhere.append(conditional.place)
            else:
                files.refusals[conditional.place] = (
                    f"`#if {conditional.branches[0].condition}` goes another way in other builds, "
                    "and the prover has not read that text"
                )
    results = [Result(NAME, "", Claim.DEFINED, Status.FAILED, why, place) for place, why in files.refusals.items()]
    results = results or [Result(NAME, "", Claim.DEFINED, Status.PROVED, "every branch was read, or changes nothing")]
    if elsewhere:
        detail = "the assembly for other object formats, conventions and -fcf-protection settings than yours"
        if folder.target == "avr":
            detail = "the assembly for chips that read their flash otherwise than yours"
        results.append(Result("other platforms", "", Claim.VALUE, Status.UNCHECKED, detail, ", ".join(elsewhere)))
    return results
