"""Collects instructions, remembers what A, C and DPTR hold, and walks over bytes with or without a loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Literal, TypeVar

from ecgen.targets.mcs51.instructions import (
    COMMUTATIVE,
    Block,
    Byte,
    Cell,
    Instruction,
    Loop,
    Operand,
    Pointer,
    Rom,
    total_cost,
)

Result = TypeVar("Result")
Source = Byte | Pointer | str
SHORTEST_LOOP = 4
_LONGEST_UNROLLED = 80
_ROTATIONS = ((), ("rl",), ("rl", "rl"), ("swap", "rr"), ("swap",), ("swap", "rl"), ("rr", "rr"), ("rr",))


def fresh(count: int) -> list[Cell]:
    return Block(count).cells


def temporary() -> Cell:
    """A byte that a loop can use while R0 and R1 are both busy."""
    return Cell(Block(1, near=True), 0)


def padded(number: Sequence[Byte], size: int) -> list[Byte]:
    return [*number[:size], *[0] * (size - len(number))]


def _run_length(stream: Sequence[Byte], start: int) -> int:
    """How many bytes from `start` on are neighbours in memory, or all known."""
    first = stream[start]
    for length, byte in enumerate(stream[start:]):
        if not (isinstance(byte, int) if isinstance(first, int) else byte == (first.block, first.offset + length)):
            return length
    return len(stream) - start


class Code:
    def __init__(self, byte_price: float) -> None:
        self.byte_price = byte_price  # the cycles that a byte of code is worth
        self.lines: list[Instruction] = []
        self.loops = False  # whether `walk` makes loops
        self.kept: frozenset[Block] = frozenset()  # what the current operation must not overwrite
        self.dptr: object = None  # whatever the last user of DPTR wants to remember
        self._in_a: frozenset[Operand] = frozenset()
        self._carry: Literal["unknown", "to clear"] = "unknown"

    def emit(self, name: str, *operands: Operand) -> None:
        if self._carry == "to clear" and name == "addc":
            name = "add"
        elif name in ("subb", "rlc", "rrc", "loop"):
            self._settle_carry()
        self.lines.append(Instruction(name, operands))
        written = operands[0] if operands else None
        if name in ("add", "addc", "subb", "rlc", "rrc", "loop", "again", "point", "step") or written == "c":
            self._carry = "to clear" if name == "point" and self._carry == "to clear" else "unknown"
        if name in ("loop", "again", "point", "step", "mul", "xch") or written == "a":
            self._in_a = frozenset()
        elif written in self._in_a:
            self._in_a -= {written}
        if name in ("loop", "again") or written in ("dptr", "dpl", "dph"):
            self.dptr = None

    def comment(self, text: str) -> None:
        self.lines.append(Instruction(";", (text,)))

    def clear_carry(self) -> None:
        """Costs nothing if an addition comes next."""
        self._carry = "to clear"

    def _settle_carry(self) -> None:
        if self._carry == "to clear":
            self.lines.append(Instruction("clr", ("c",)))

    def load(self, source: Source) -> None:
        if source in self._in_a:
            return
        if source == 0:
            self.emit("clr", "a")
        else:
            self.emit("mov", "a", source)
        if isinstance(source, int | Cell):
            self._in_a = frozenset((source,))

    def store(self, target: Source) -> None:
        self.emit("mov", target, "a")
        if isinstance(target, Cell):
            self._in_a |= {target}

    def save(self) -> Cell:
        """A, in a new cell. If nothing reads the cell, the move is dropped later."""
        [cell] = fresh(1)
        self.store(cell)
        return cell

    def move(self, target: Source, source: Source) -> None:
        self.load(source)
        self.store(target)

    def combine(self, name: str, x: Source, y: Source) -> None:
        """A = x `name` y."""
        if name in COMMUTATIVE and y in self._in_a:
            x, y = y, x
        self.load(x)
        self.emit(name, "a", y)

    def multiply(self, x: Source, y: Source) -> None:
        """B:A = x * y."""
        if y in self._in_a:
            x, y = y, x
        self.load(x)
        self.emit("mov", "b", "a" if x == y else y)
        self.emit("mul", "ab")

    def rotate(self, left: int) -> None:
        for name in _ROTATIONS[left % 8]:
            self.emit(name, "a")

    def mask_from_carry(self) -> Cell:
        """All ones if C is set, else zero."""
        mask = temporary()
        self.emit("subb", "a", "acc")
        self.store(mask)
        return mask

    @contextmanager
    def loop(self, count: int) -> Iterator[None]:
        """Keeps C from one pass to the next. A is lost on the way in."""
        if count == 1:
            yield
            return
        counts = (count % 256,) if count <= 256 else (count % 256, -(-count // 256))
        loop = Loop(count, tuple(temporary() for _ in counts))
        for counter, start in zip(loop.counters, counts, strict=True):
            self.emit("mov", counter, start)
        self.emit("loop", loop)
        price, self.byte_price = self.byte_price, self.byte_price / count  # in here, each cycle counts that often
        yield
        self.byte_price = price
        self.emit("again", loop)

    def point(self, cell: Cell, register: Literal["r0", "r1"] | None) -> Pointer:
        pointer = Pointer(cell.block, register)
        self.emit("point", pointer, cell)
        return pointer

    def follow(self, parked: Pointer, gap: int = 0) -> Pointer:
        """R0, set `gap` bytes past a parked pointer."""
        pointer = Pointer(parked.block, "r0")
        self.emit("point", pointer, parked, gap)
        return pointer

    def walk(self, *streams: Sequence[Byte], busy: Sequence[str] = ()) -> Iterator[Sequence[Source]]:
        """Yields the streams' bytes side by side: once for each, or once for a run as the body of a loop.

        `busy` names those of R0 and DPTR that the body uses itself. A body's own bytes must be temporaries.
        """
        registers: list[Literal["r0", "r1"]] = ["r1"] if "r0" in busy else ["r0", "r1"]
        start = 0
        while start < len(streams[0]):
            length = min(_run_length(stream, start) for stream in streams)
            runs = [stream[start : start + length] for stream in streams]
            start += length
            firsts = list(dict.fromkeys(run[0] for run in runs if isinstance(run[0], Cell)))
            varied = [run for run in runs if isinstance(run[0], int) and len(set(run)) > 1]
            fits = len(firsts) <= len(registers) and len(varied) <= ("dptr" not in busy)
            if not (self.loops and length >= SHORTEST_LOOP and fits):
                yield from zip(*runs, strict=True)
                continue
            pointers = {first: self.point(first, register) for first, register in zip(firsts, registers, strict=False)}
            fetched = temporary()
            for run in varied:
                self.emit("mov", "dptr", Rom(bytes(byte for byte in run if isinstance(byte, int))))
            with self.loop(length):
                if varied:
                    self.emit("clr", "a")
                    self.emit("movc", "a", "@a+dptr")
                    self.emit("inc", "dptr")
                    self.store(fetched)
                yield [pointers[r[0]] if isinstance(r[0], Cell) else fetched if r in varied else r[0] for r in runs]
                for pointer in pointers.values():
                    self.emit("step", pointer, 1)

    def copy(self, targets: Sequence[Byte], sources: Sequence[Byte]) -> None:
        for target, source in self.walk(targets, sources):
            self.move(target, source)

    def together(self, number: Sequence[Byte]) -> list[Cell]:
        """The bytes as neighbours in memory, copied if they are not."""
        if isinstance(number[0], Cell) and _run_length(number, 0) == len(number):
            return [byte for byte in number if isinstance(byte, Cell)]
        cells = fresh(len(number))
        self.cheapest_walk(len(number), lambda code: code.copy(cells, number))
        return cells

    def update(self, x: Sequence[Byte], other: Sequence[Byte] = ()) -> tuple[Sequence[Byte], Sequence[Byte]]:
        """Where to read x and where to write what replaces it, so that a loop over `other` too needs two pointers."""
        if not self.loops:
            return x, fresh(len(x))
        lent = [isinstance(byte, Cell) and byte.block in self.kept for byte in x]
        if sum(borrowed and isinstance(y, Cell) for borrowed, y in zip(lent, other, strict=False)) >= SHORTEST_LOOP:
            own = fresh(len(x))
            self.copy(own, x)
            return own, own
        moved = [borrowed or isinstance(byte, int) for borrowed, byte in zip(lent, x, strict=True)]
        spare = iter(fresh(sum(moved)))
        return x, [next(spare) if elsewhere else byte for elsewhere, byte in zip(moved, x, strict=True)]

    def cheapest(self, *methods: Callable[["Code"], Result]) -> Result:
        """Tries each method, and keeps the code of the one that costs least in cycles and bytes together."""
        if len(methods) == 1:
            return methods[0](self)
        trials = []
        for method in methods:
            trial = copy(self)
            trial.lines = []
            trials.append((trial, method(trial)))
        best, result = min(trials, key=lambda pair: pair[0]._price())
        self.lines += best.lines
        self.dptr, self._in_a, self._carry = best.dptr, best._in_a, best._carry
        return result

    def cheapest_walk(self, length: int, method: Callable[["Code"], Result]) -> Result:
        """Tries a method that walks over `length` bytes with loops and without."""
        choices = [False] * (length <= _LONGEST_UNROLLED) + [True] * (length >= SHORTEST_LOOP)
        return self.cheapest(*(with_loops(loops, method) for loops in choices))

    def _price(self) -> float:
        cycles, size = total_cost(self.lines)
        return cycles + self.byte_price * size


def with_loops(loops: bool, method: Callable[[Code], Result]) -> Callable[[Code], Result]:
    def run(code: Code) -> Result:
        before, code.loops = code.loops, loops
        result = method(code)
        code.loops = before
        return result

    return run
