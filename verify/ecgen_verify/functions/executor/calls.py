"""A contract's two readings. In its own proof it sets the scene and checks the outcome; at a call, the reverse."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.functions.executor.context import Description
from ecgen_verify.functions.executor.loops import Invariant, Loop
from ecgen_verify.functions.executor.machine import Hints, Machine, StandIn
from ecgen_verify.functions.executor.memory import Snapshot
from ecgen_verify.functions.executor.objects import Object, Pointer, pointer_to
from ecgen_verify.functions.executor.places import Place
from ecgen_verify.functions.executor.program import Callee
from ecgen_verify.functions.executor.terms import Number, Truth
from ecgen_verify.functions.executor.views import View
from ecgen_verify.source.c.types import Type


class Call(Description, ABC):
    """What is said before `run` is the precondition and the frame; what is said after it, the postcondition."""

    def __init__(self, machine: Machine, callee: Callee, proving: bool) -> None:
        super().__init__(machine, assuming=not proving)
        self.callee, self.name, self.proving = callee, callee.name, proving
        self.has_run = False
        self.returned: Any = None
        self._written: list[Place] = []
        self._before: dict[Object, Snapshot] = {}
        self._hints = machine.hints if proving else Hints()

    def _preparing(self) -> None:
        if self.has_run:
            raise Fault(Claim.DEFINED, f"the contract of {self.name} states a need after its run")

    def _describing(self) -> None:
        if not self.has_run:
            raise Fault(Claim.DEFINED, f"the contract of {self.name} states an outcome before its run")

    # The arguments.

    @abstractmethod
    def buffer(self, place: Place, count: Number, element: Type | None = None, alignment: int | None = None) -> Place:
        """The parameter points to an array of this many elements."""

    @abstractmethod
    def between(self, start: Place, end: Place) -> Place:
        """The two parameters point to the start and the end of an array of bytes."""

    def records(self, place: Place, count: Number, describe: Callable[[Place, Number], None]) -> Place:
        raise Fault(Claim.DEFINED, f"not proved: the contract of {self.name} cannot stand in for a call")

    @abstractmethod
    def overlapping(self, *buffers: tuple[Place, Number]) -> list[Place]:
        """As `buffer` for each, of bytes that may overlap in any way."""

    @abstractmethod
    def alias(self, place: Place, *others: Place) -> Place:
        """The parameter points to one of these places, or else apart from them."""

    @abstractmethod
    def may_overlap(self, a: Place, b: Place) -> None:
        """In any way. So the function cannot rely on one after it has written to the other."""

    @abstractmethod
    def is_null(self, place: Place) -> bool:
        """Only a parameter of which this is asked may be null."""

    @abstractmethod
    def pointer(self, place: Place) -> Place:
        """The place holds a pointer, which is taken as a further parameter."""

    @abstractmethod
    def fixed(self, number: Number) -> int:
        """The contract is proved apart for each value that a caller gives this."""

    def each_value(self, number: Number) -> Number:
        """Of a parameter. The proof takes each value in turn, but a caller's argument stays as it is."""
        return number

    # What it needs.

    @abstractmethod
    def given(self, place: Place, view: View | None = None) -> Any:
        """The place holds some value."""

    @abstractmethod
    def holds(self, place: Place, value: Any, view: View | None = None) -> None:
        """The place holds this value."""

    @abstractmethod
    def reads(self, *places: Place) -> None:
        """For a contract that takes its values by other means than `given`."""

    @abstractmethod
    def needs(self, truth: Truth, what: str = "a condition") -> None: ...

    def overwrites(self, *places: Place) -> None:
        self._preparing()
        for place in places:
            self.machine.check(place.pointer_, place.size_)
        self._written += places

    # Hints for its proof. Each is checked.

    def loop(
        self,
        function: str,
        index: int,
        invariant: Callable[[Loop], Any],
        overwrites: Iterable[Place] | Callable[[Loop], Iterable[Place]] = (),
        turns: int | None = None,
        on_exit: Iterable[Place] = (),
    ) -> None:
        """Only a turn that leaves the loop may write to the places in `on_exit`, so its head still has their values."""
        self._hints.loops[function, index] = Invariant(invariant, overwrites, turns, tuple(on_exit))

    def merge(self, *functions: str) -> None:
        self._hints.merged.update(functions)

    def reasons_in_integers(self, most_bits: int) -> None:
        """Sums and comparisons of numbers as wide as this are tried as integers first, as lengths always are."""
        if self.proving:
            self.path.search.linear.most_bits = most_bits

    def as_strings(self) -> None:
        """Keeps arrays of bytes as if their size were unknown, which is quicker where indices are. Say it first."""
        self._hints.as_strings = True

    def may_prefetch(self) -> None:
        """For a function that is given no secret. The runs that look for leaks do not see a prefetch's address."""
        self._hints.may_prefetch = True

    def execute(self, *functions: str) -> None:
        self._hints.stand_ins.update(dict.fromkeys(functions))

    def instead(self, function: str, stand_in: StandIn) -> None:
        """Reads a callee by another of its contracts."""
        self._hints.stand_ins[function] = stand_in

    def before(self, function: str, hook: Callable[..., None]) -> None:
        self._hints.before[function] = hook

    def after(self, function: str, hook: Callable[..., None]) -> None:
        self._hints.after[function] = hook

    # What it gives.

    def run(self) -> Any:
        """Gives what the function returns."""
        self._preparing()
        for target in {place.pointer_.object for place in self._written}:
            self._before[target] = list(target.cells), target.layers
        self.returned = self._run()
        self.has_run = True
        return self.returned

    @abstractmethod
    def _run(self) -> Any: ...

    @abstractmethod
    def returns(self, value: Any) -> None:
        """A number, or for a pointer its place, or None."""

    @abstractmethod
    def keeps(self, place: Place) -> None:
        """The place is as it was before the call, although it is in the frame."""

    def _as_before(self, place: Place) -> Place:
        """The same place in a copy of its object from before the call."""
        now = place.pointer_
        then = Object(now.object.name, now.object.size, now.object.alignment)
        then.cells, then.layers = self._before.get(now.object, (now.object.cells, now.object.layers))
        pointer = Pointer(then, now.offset, now.low, now.high)
        return Place(self.machine, pointer, place.type_, place.name_, size=place.size_)

    def _result_place(self) -> Place:
        kind = self.callee.result
        holder = Object("the result", self.machine.layout.size(kind), self.machine.layout.alignment(kind))
        return Place(self.machine, pointer_to(holder), kind, f"the result of {self.name}")
