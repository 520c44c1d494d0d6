"""The state of one path, and what a call does on it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ecgen_verify.functions.executor.context import Assumption, Context, Lemma
from ecgen_verify.functions.executor.expressions import Frame
from ecgen_verify.functions.executor.loops import Cut
from ecgen_verify.functions.executor.memory import Memory
from ecgen_verify.functions.executor.objects import Cell, Item, Object, pointer_to
from ecgen_verify.functions.executor.paths import Path, Search
from ecgen_verify.functions.executor.places import Place
from ecgen_verify.functions.executor.program import Callee
from ecgen_verify.functions.executor.statements import Jump, LoopCode
from ecgen_verify.source.c.types import PointerTo

if TYPE_CHECKING:
    from ecgen_verify.functions.build import Build

StandIn = Callable[["Machine", Callee, list[Any]], Any]  # from the arguments to the result
Instance = tuple[str, tuple[int, ...]]  # a function, and the arguments for which its contract is proved apart


@dataclass
class Proof:
    """What the proof of one contract has taken for granted, on any of its paths."""

    search: Search = field(default_factory=Search)
    contracts: set[Instance] = field(default_factory=set)
    foundations: set[str] = field(default_factory=set)
    lemmas: set[Lemma] = field(default_factory=set)
    assumptions: set[Assumption] = field(default_factory=set)
    executed: set[str] = field(default_factory=set)
    memo: dict[Hashable, Any] = field(default_factory=dict)
    renamed: dict[tuple[str, str], str] = field(default_factory=dict)  # a variable, by its function and a hint's name


@dataclass
class Hints:
    """How a proof wants the code to be run."""

    loops: dict[tuple[str, int], Callable[[LoopCode, Frame], Jump]] = field(default_factory=dict)
    as_strings: bool = False
    may_prefetch: bool = False
    merged: set[str] = field(default_factory=set)
    stand_ins: dict[str, StandIn | None] = field(default_factory=dict)  # None to execute the function
    before: dict[str, Callable[..., None]] = field(default_factory=dict)
    after: dict[str, Callable[..., None]] = field(default_factory=dict)


class Machine(Memory):
    def __init__(self, build: "Build", proof: Proof, path: Path) -> None:
        super().__init__(path, build.big_endian, build.model.size_bits)
        self.build, self.proof, self.layout = build, proof, build.layout
        self.hints = Hints()
        self.ghost: dict[Any, Any] = {}
        self.context = Context(self)

    def opened(self, item: Item) -> list[Cell]:
        if item.parts is None:
            assert item.view is not None and item.type is not None
            size = len(item.cells)
            parts = Object("a part of a value", size, self.layout.alignment(item.type))
            with self.path.provided(item.defined):
                item.view.open(
                    self.context, Place(self, pointer_to(parts), item.type, parts.name, size=size), item.value
                )
            if self.path.is_merging:  # what the view has found may hold only under the condition
                return parts.cells
            item.parts = parts.cells
        return item.parts

    def described(self, callee: Callee, arguments: list[Any]) -> list[Any]:
        """The arguments as a contract takes them: each pointer as its place."""
        return [
            Place(self, argument, kind.target, name, name) if isinstance(kind, PointerTo) else argument
            for argument, kind, name in zip(arguments, callee.parameters, callee.parameter_names, strict=True)
        ]

    def execute(self, callee: Callee, arguments: list[Any]) -> Any:
        self.proof.executed.add(callee.name)
        return self.build.function(callee)(self, arguments)

    def call(self, callee: Callee, arguments: list[Any], caller: Frame) -> Any:
        callee, here, hints = self.build.unfused(callee), self.path.location, self.hints
        self.proof.foundations.update(self.build.fused_for(callee.name))
        if hook := hints.before.get(callee.name):
            hook(Cut(caller), *self.described(callee, arguments))
        stand_in = hints.stand_ins[callee.name] if callee.name in hints.stand_ins else self.build.stand_in(callee)
        result = stand_in(self, callee, arguments) if stand_in else self.execute(callee, arguments)
        self.path.location = here
        if hook := hints.after.get(callee.name):
            hook(Cut(caller), *self.described(callee, arguments))
        return result
