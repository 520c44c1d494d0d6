"""The top-level items of a file, and what each declares and uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property
from itertools import pairwise

from pycparser import CParser, c_ast
from pycparser.c_parser import ParseError

from ecgen.csource.lines import Line, SourceError, is_word, tokens_of
from ecgen.csource.macros import Macros

_STANDARD_TYPES = {"size_t", "ptrdiff_t", "uintptr_t", "__int128_t", "__builtin_va_list"} | {
    f"{sign}int{speed}{bits}_t" for sign in ("", "u") for speed in ("", "_fast", "_least") for bits in (8, 16, 32, 64)
}
# What gcc and SDCC add to C. None changes which name a declaration declares.
EXTENSIONS = ("__attribute__(x)", "__extension__", "__xdata", "__code", "__data", "__reentrant", "__flash", "__memx")


class Kind(Enum):
    FUNCTION = auto()
    OBJECT = auto()
    PROTOTYPE = auto()  # or an extern object
    TYPE = auto()
    MACRO = auto()
    COMMENT = auto()
    BLANK = auto()
    CONDITIONAL = auto()  # one directive of an open #if
    GAP = auto()  # where the configuration left something out
    VERBATIM = auto()  # an #include, a #pragma, an include guard, a macro alone on its line


@dataclass(eq=False)
class Item:
    kind: Kind
    lines: Sequence[Line]
    names: tuple[str, ...] = ()  # those that it declares
    is_static: bool = False
    source: str = ""  # the .c file of the runtime that holds it; empty in a header
    conditions: tuple[Line, ...] = ()  # of the open #ifs around it
    subjects: list["Item"] | None = field(default=None, repr=False)  # a comment or directive is kept with any of these

    @property
    def is_definition(self) -> bool:
        return self.kind in (Kind.FUNCTION, Kind.OBJECT)

    @property
    def words(self) -> list[str]:
        return [word for line in self.lines for word in line.words]

    @cached_property
    def uses(self) -> frozenset[str]:
        """Every name in it but those of members. Counting a local variable's too can only keep too much."""
        return frozenset().union(*(line.names for line in (*self.lines, *self.conditions)))


class Declarations:
    """Gathers lines until they make a declaration."""

    def __init__(self, macros: Macros) -> None:
        self._macros = macros
        self._types = set(_STANDARD_TYPES)
        self.pending: list[Line] = []
        self._depth = 0
        self._outline: list[str] = []  # its words outside braces

    def add(self, line: Line) -> Item | None:
        """The declaration that this line ends, if it ends one."""
        self.pending.append(line)
        if line.directive:
            return None
        for word in line.words:
            self._depth -= word == "}"
            if not self._depth or "enum" in self._outline[:2]:
                self._outline.append(word)
            self._depth += word == "{"
        outline = self._outline
        ends_body = outline[-2:] == ["{", "}"] and "(" in outline and not {"=", "typedef"} & set(outline)
        if self._depth or not (ends_body or outline[-1:] == [";"]):
            return None
        lines, self.pending, self._outline = self.pending, [], []
        return self._item(lines, outline)

    def _item(self, lines: list[Line], outline: list[str]) -> Item:
        place = lines[0].place
        if "=" in outline and "enum" not in outline:
            outline = [*outline[: outline.index("=")], "=", "0", ";"]
        outline = _without_parameters(outline)
        # A macro in lower case stands for a function, and may share its name with one.
        text = self._macros.expand(outline, place, lambda name: not name.islower() or name.startswith("__"))
        nodes = self.parse(text, place)
        names = tuple(name for node in nodes for name in _declared(node))
        first = nodes[0].decl if isinstance(nodes[0], c_ast.FuncDef) else nodes[0]
        if isinstance(first, c_ast.Typedef):
            self._types.update(node.name for node in nodes)
        return Item(_kind(nodes[0]), lines, names, "static" in first.storage)

    def parse(self, text: str, place: str) -> list[c_ast.Node]:
        """The declarations of a text that has no macros left."""
        words = _words(text)
        # Code that the build does not reach may name a type that the build does not have.
        types = {word for word, after in pairwise(words) if word in self._types or _names_a_type(word, after)}
        try:
            return _parse(text, tuple(sorted(types)))
        except ParseError as error:
            raise SourceError(f"{place}: this declaration is not C99 ({error})") from None


def _without_parameters(outline: list[str]) -> list[str]:
    """A function's do not change what is declared, and would take most of the time of parsing."""
    depth = 0
    for index, (word, after) in enumerate(pairwise(outline)):
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if not depth and after == "(" and word[0].islower() and ")" in outline and outline[index + 2] != "*":
            end = len(outline) - outline[::-1].index(")") - 1
            return [*outline[: index + 2], *outline[end:]]
    return outline


def _names_a_type(word: str, after: str) -> bool:
    return word.startswith("ecgen_") and (after == "*" or (after.isidentifier() and not after.startswith("__")))


@cache
def _words(text: str) -> list[str]:
    return list(filter(is_word, tokens_of(text)))


@cache
def _parser() -> CParser:
    return CParser()


@cache
def _parse(text: str, types: tuple[str, ...]) -> list[c_ast.Node]:
    # The grammar needs to know only which names are types, not what they are.
    known = f"typedef int {', '.join(types)};" if types else ""
    return list(_parser().parse(known + text).ext[len(types) :])


def _kind(node: c_ast.Node) -> Kind:
    if isinstance(node, c_ast.FuncDef):
        return Kind.FUNCTION
    if isinstance(node, c_ast.Typedef) or node.name is None:
        return Kind.TYPE
    return Kind.PROTOTYPE if isinstance(node.type, c_ast.FuncDecl) or "extern" in node.storage else Kind.OBJECT


def _declared(node: c_ast.Node) -> Iterator[str]:
    if isinstance(node, c_ast.FuncDef):
        yield node.decl.name
        return
    if node.name:
        yield node.name
    inner = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
    if isinstance(inner, c_ast.Enum) and inner.values:
        yield from (enumerator.name for enumerator in inner.values.enumerators)
    elif isinstance(inner, c_ast.Struct | c_ast.Union) and inner.name and inner.decls is not None:
        yield inner.name
