"""Loops by invariant, and cut points."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.functions.executor.context import Assumption, Description
from ecgen_verify.functions.executor.expressions import Frame
from ecgen_verify.functions.executor.objects import Cell, Object, Region, pointer_to
from ecgen_verify.functions.executor.paths import PathEnd
from ecgen_verify.functions.executor.places import Place
from ecgen_verify.functions.executor.statements import Jump, LoopCode
from ecgen_verify.functions.executor.terms import SIZE_BITS, Number, below
from ecgen_verify.functions.executor.views import View


class UnknownVariable(Fault):
    """A hint names a variable that the function lacks. It may be one of `others`, under a new name."""

    def __init__(self, function: str, name: str, others: list[str]) -> None:
        super().__init__(Claim.DEFINED, f"not proved: a hint names `{name}`, which {function} lacks here")
        self.function, self.name, self.others = function, name, others


class Cut(Description):
    """A point in a function, at which its variables can be named."""

    def __init__(self, frame: Frame, assuming: bool = False) -> None:
        super().__init__(frame.machine, assuming)
        self.frame = frame

    def local(self, name: str) -> Place:
        function = self.frame.function
        living = {each: variable for each, variable in self.frame.names.items() if variable.object.alive}
        renamed = {old: new for (owner, old), new in self.machine.proof.renamed.items() if owner == function}
        # No variable answers to two names, so the proof is that of the same C with its names changed back.
        others = [each for each in living if each not in renamed.values()]
        if name in renamed and renamed[name] in living:
            variable = living[renamed[name]]
        elif name in others:
            variable = living[name]
        else:
            raise UnknownVariable(function, name, [] if name in renamed else others)
        return Place(self.machine, pointer_to(variable.object), variable.type, name)

    def rename(self, place: Place, value: Any, view: View | None = None) -> None:
        """Proves that the place holds this value, and goes on with it in that form."""
        self.compare(place, value, view)
        self.put(place, value, view)


class Loop(Cut):
    """The head of a loop, before its test."""

    def __init__(self, frame: Frame, entry: dict[Object, list[Cell]], assuming: bool, turn: Number, previous: Any):
        super().__init__(frame, assuming)
        self.turn, self.previous, self._entry = turn, previous, entry
        self.measure: Number | None = None
        self.excused = False

    def entry(self, name: str, view: View | None = None) -> Any:
        """What a variable held when the loop was reached."""
        now = self.local(name)
        then = Object(name, now.size_, now.pointer_.object.alignment)
        then.cells = self._entry[now.pointer_.object]
        return self.get(Place(self.machine, pointer_to(then), now.type_, name), view)

    def decreases(self, measure: Number) -> None:
        """As an unsigned number, at each turn. So the loop ends."""
        self.measure = measure

    def may_not_end(self, assumption: Assumption) -> None:
        self.assume(assumption)
        self.excused = True


@dataclass(frozen=True)
class Invariant:
    describe: Callable[[Loop], Any]
    overwrites: Iterable[Place] | Callable[[Loop], Iterable[Place]]
    turns: int | None
    on_exit: tuple[Place, ...]

    def __call__(self, code: LoopCode, frame: Frame) -> Jump:
        """Checks the invariant on entry, and takes one turn from any state that it describes."""
        machine, path = frame.machine, frame.machine.path
        entry = {variable.object: list(variable.object.cells) for variable in frame.names.values()}
        path.location = code.location
        first = Loop(frame, entry, False, 0, None)
        places = self.overwrites(first) if callable(self.overwrites) else self.overwrites
        variables = (frame.slots[slot] for slot in dict.fromkeys(code.assigned) if slot in frame.slots)
        regions = [*(place.region_ for place in places), *(Region(pointer_to(each), each.size) for each in variables)]
        self.describe(first)

        for pointer, size in regions:
            machine.will_write(pointer, size)
            machine.fill(pointer, size, None)
        turn = path.fresh("turn", SIZE_BITS) if self.turns is None else path.choose(self.turns + 1)
        before = Loop(frame, entry, True, turn, None)
        assumed = self.describe(before)
        with machine.writing_only(regions, "the loop", [place.pointer_.object for place in self.on_exit]) as writes:
            if (jump := code.turn(frame)) is not None:
                return jump

        path.location = code.location
        if writes.watched_was_written:
            path.fail(f"the loop goes on after a write to {', '.join(place.name_ for place in self.on_exit)}")
        if self.turns is not None and turn == self.turns:
            path.fail(f"the loop takes more than {self.turns} turns")
        after = Loop(frame, entry, False, turn + 1, assumed)
        self.describe(after)
        if self.turns is None and not before.excused:
            measured = before.measure is not None and after.measure is not None
            path.prove(measured and below(after.measure, before.measure), "the loop may never end")
        raise PathEnd
