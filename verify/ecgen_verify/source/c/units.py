"""Preprocessed C, cut into its file-scope declarations. Bodies and initialisers are parsed only when needed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from pycparser import c_ast, c_parser

from ecgen_verify.source.c.types import STANDARD_NAMES, Unmodelled

Node = Any  # of pycparser

# C99's static assertion. It only ever stops a build, and a use of its name would no longer parse.
_ASSERTION = re.compile(r"(?m)^typedef char \w+_must_\w+\[[\w ()*<>]+ \? 1 : -1\];$")
_TOKEN = re.compile(r"""^#.*|[{};]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.MULTILINE)
_MARKER = re.compile(r'# ?(?:line )?(\d+) "(.*)"')
_NAME = re.compile(r"[A-Za-z_]\w*")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\(((?:[^()]|\([^()]*\))*)\)\)")
# None of these changes what a program computes.
HARMLESS_PRAGMA = re.compile(
    r"#\s*pragma\s+(GCC (visibility|unroll|diagnostic)|clang (diagnostic|loop)|disable_warning|nogcse|noinduction"
    r"|noinvariant|nooverlay|save|restore|GCC optimize(?=\(\"no-ivopts\"\)$))\b"
)
_HARMLESS_ATTRIBUTES = frozenset(
    {
        "aligned",
        "always_inline",
        "may_alias",
        "noclone",
        "noinline",
        "target",
        "unused",
        "visibility",
        "warn_unused_result",
    }
)
_HARMLESS_KEYWORDS = re.compile(r"\b(__extension__|__xdata|__code|__data|__idata|__reentrant|__flash|__memx)\b")
_BARRIER = re.compile(r'__asm__\s*(?:volatile\s*|__volatile__\s*)?\(\s*""\s*:\s*"\+[rx]"\s*(\(\w+\))\s*\)')


def plain(text: str) -> str:
    """Without the extensions that change no result."""

    text = _ASSERTION.sub("", text)

    def attribute(match: re.Match[str]) -> str:
        names = {name.strip(" _\n") for name in re.sub(r"\([^()]*\)", "", match[1]).split(",")}
        if not names <= _HARMLESS_ATTRIBUTES:
            raise Unmodelled(f"the attribute {min(names - _HARMLESS_ATTRIBUTES)}")
        return "\n" * match[0].count("\n")

    text = re.sub(r"(?m)^#\s*pragma.*", "", text)
    return _BARRIER.sub(r"(void)\1", _HARMLESS_KEYWORDS.sub("", _ATTRIBUTE.sub(attribute, text)))


@cache
def _parse(text: str, file: str, line: int, typedefs: frozenset[str]) -> tuple[Node, ...]:
    preamble = "".join(f"typedef int {name};" for name in typedefs)
    try:
        return tuple(c_parser.CParser().parse(f'{preamble}\n# {line} "{file}"\n{plain(text)}').ext[len(typedefs) :])
    except c_parser.ParseError as error:
        raise Unmodelled(f"C that does not parse ({error})") from None


@cache
def _names(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(text))


@dataclass(frozen=True)
class Piece:
    """One declaration or definition at file scope."""

    text: str
    file: str
    line: int
    head: str  # up to the body or the initialiser
    typedefs: frozenset[str]  # those that it mentions

    @property
    def defines_function(self) -> bool:
        return self.text.endswith("}")

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The names in the body or the initialiser."""
        return _names(self.text[len(self.head) :])

    @property
    def names(self) -> frozenset[str]:
        return _names(self.text)

    @cached_property
    def meaning(self) -> str:
        """The same for two pieces that differ only in layout, or in extensions that change no result."""
        try:
            text = self.text if self.sets_alignment else plain(self.text)
        except Unmodelled:
            text = self.text
        return " ".join(re.findall(r"\w+|[^\w\s]+", re.sub(r"(?m)^#.*", "", text)))

    @cached_property
    def sets_alignment(self) -> bool:
        """Other than to align a table to a cache line. The prover's memory has no addresses, so it cannot follow."""
        is_table = self.head != self.text and not self.defines_function and not self.text.startswith("typedef")
        text = re.sub(r"aligned\((16|32|64)\)", "", self.text) if is_table else self.text
        return any("aligned" in attribute for attribute in _ATTRIBUTE.findall(text))

    def parse(self) -> tuple[Node, ...]:
        if self.sets_alignment:
            raise Unmodelled("the attribute aligned")
        return _parse(self.text, self.file, self.line, self.typedefs)


@dataclass(frozen=True)
class Entry:
    """What a name at file scope stands for."""

    piece: Piece
    kind: str  # typedef, function, prototype, object, extern, enumerator or tag
    node: Node  # its declaration, without body or initialiser; None where that could not be read
    static: bool = False


def _cut(text: str) -> Iterator[tuple[str, str, int, int]]:
    """Each piece's text, file, line, and the offset of its body."""
    file, line, counted = "", 1, 0
    start = depth = body = 0
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark[0] == "#":
            marker = _MARKER.match(mark)
            if not marker and not HARMLESS_PRAGMA.match(mark):
                raise Unmodelled(f"the directive {mark}")
            if not depth and not text[start : token.start()].strip():
                start = token.end()
                if marker:
                    file, line, counted = marker[2], int(marker[1]) - 1, start
            continue
        if mark == "{" and not depth:
            body = token.start()
        depth += (mark == "{") - (mark == "}")
        if not depth and (mark == ";" or (mark == "}" and _is_function_head(text[start:body]))):
            piece = text[start : token.end()].lstrip()
            start = token.end() - len(piece)
            line, counted = line + text.count("\n", counted, start), start
            yield piece, file, line, body - start
            start = token.end()
            for marker in _MARKER.finditer(piece) if "\n#" in piece else ():
                file, line, counted = marker[2], int(marker[1]) - 1, start - len(piece) + marker.end()
    if depth or text[start:].strip():
        raise Unmodelled("text after the last declaration")


def _is_function_head(text: str) -> bool:
    return "=" not in text and re.sub(r"(?m)^#.*|__reentrant", "", _ATTRIBUTE.sub("", text)).rstrip().endswith(")")


def _inner_entries(piece: Piece, node: Node) -> Iterator[tuple[str, Entry]]:
    if isinstance(node, c_ast.Struct) and node.name and node.decls:
        yield f"struct {node.name}", Entry(piece, "tag", node)
    if isinstance(node, c_ast.Enum) and node.values:
        yield from ((value.name, Entry(piece, "enumerator", node)) for value in node.values.enumerators)
    for child in node:
        yield from _inner_entries(piece, child)


@cache
def _entries(piece: Piece) -> tuple[tuple[str, Entry], ...]:
    try:
        nodes = _parse(piece.head.removesuffix(";") + ";", piece.file, piece.line, piece.typedefs)
    except Unmodelled:
        # A type of vectors matters only to the code that uses it.
        if vector := re.fullmatch(r"typedef [\w ]+ (\w+) __attribute__\(\(vector_size.*;", piece.text):
            return ((vector[1], Entry(piece, "typedef", None)),)
        raise
    found: list[tuple[str, Entry]] = []
    for node in nodes:
        found += _inner_entries(piece, node)
        if isinstance(node, c_ast.Typedef):
            found.append((node.name, Entry(piece, "typedef", node)))
        elif isinstance(node, c_ast.Decl) and node.name:
            if isinstance(node.type, c_ast.FuncDecl):
                kind = "function" if piece.defines_function else "prototype"
            else:
                kind = "extern" if "extern" in node.storage and piece.head == piece.text else "object"
            found.append((node.name, Entry(piece, kind, node, "static" in node.storage)))
    return tuple(found)


class Unit:
    """A translation unit."""

    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        self.entries: dict[str, Entry] = {}
        typedefs = set(STANDARD_NAMES)
        for whole, source, line, body in _cut(text):
            head = whole[:body] if whole.endswith("}") else whole
            if "=" in head and not re.search(r"\benum\b", head):
                head = head[: head.index("=")]
            piece = Piece(whole, source, line, head, _names(whole) & typedefs)
            try:
                for name, entry in _entries(piece):
                    self._declare(name, entry)
                    if entry.kind == "typedef":
                        typedefs.add(name)
            except Unmodelled as error:
                raise Unmodelled(f"{error}, at {piece.location}") from None

    def _declare(self, name: str, entry: Entry) -> None:
        earlier = self.entries.get(name)
        if earlier is None:
            self.entries[name] = entry
        elif earlier.kind in ("prototype", "extern"):
            self.entries[name] = Entry(entry.piece, entry.kind, entry.node, entry.static or earlier.static)
        elif entry.kind not in ("prototype", "extern"):
            raise Unmodelled(f"a second definition of {name}")
