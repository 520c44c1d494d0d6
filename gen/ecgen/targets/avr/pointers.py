"""Brings X, Y or Z to each address that a routine uses.

Y always points into the frame. Y and Z reach the 64 bytes from where they point; X reaches one byte, and steps as it is
used. Where none reaches, the one that is needed last moves. A pointer that loses its register has a home in the frame.
"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise

from ecgen.targets.avr.isa import ARGUMENTS, FRAME, Line, X, Y, Z, on_registers, with_number

_NAMES = {X: "X", Y: "Y", Z: "Z"}
_REACH = 64
_LOOKAHEAD = 96  # accesses through one pointer
_JUMPS_WORTH_AN_EXCHANGE = 4
_NEVER = 1 << 40


def moved(register: int, distance: int) -> list[Line]:
    """These change the carry."""
    if abs(distance) < _REACH:
        return [with_number("adiw" if distance > 0 else "sbiw", register, abs(distance))] if distance else []
    high, low = divmod(-distance % (1 << 16), 256)
    return [with_number("subi", register, low), with_number("sbci", register + 1, high)]


class Pointers:
    def __init__(self, steps: Sequence[Line], homes: Mapping[int, int], lines: list[Line]) -> None:
        """`homes` has the offset in the frame of each pointer that has one. Instructions are added to `lines`."""
        self.homes, self.lines = homes, lines
        self.fetched: set[int] = set()  # the pointers that had to come from a home
        self.held = {Y: (FRAME, -1)}  # register -> the pointer, and the offset that has been added to it
        self.uses_frame = False
        self.carry_is_live = False
        self._arrived = dict(enumerate(ARGUMENTS, FRAME + 1))  # parameters that are still where the caller put them
        self._checked = 0  # lines that have been searched for writes to those
        self._home_offsets: dict[int, int] = defaultdict(int)  # what had been added to a pointer when it went home
        self._loops: list[int] = []  # where Y was at the start of each that is open
        self._upcoming: dict[int, deque[tuple[int, int]]] = defaultdict(deque)  # pointer -> (position, offset)
        for position, step in enumerate(steps):
            if step.offset is not None:
                self._upcoming[step.reads[-1]].append((position, step.offset))

    def transfer(self, step: Line) -> None:
        pointer, offset = step.reads[-1], step.offset or 0
        self.uses_frame |= pointer == FRAME
        register = next((r for r in (Y, Z, X) if self._reaches(r, pointer, offset)), None)
        if register is None:
            if self._jumps_about(pointer):
                self._exchange()
            register = self._give_way((Y, Z, X) if pointer == FRAME else (Z, X), pointer)
            self._bring(register, pointer)
            self._move(register, offset if register == X else self._window(register, pointer))
        self._upcoming[pointer].popleft()
        self._access(step.op, (step.writes or step.reads)[0], register, offset, step.comment)

    def derive(self, pointer: int, base: int) -> int:
        """The register of a new pointer. It has the base's value: the caller adds an index, and then calls `keep`."""
        self.uses_frame |= base == FRAME
        register = self._give_way((Z, X), pointer)
        self._bring(register, base)
        self.held[register] = (pointer, self.held[register][1])
        return register

    def keep(self, register: int) -> None:
        pointer, self._home_offsets[pointer] = self.held[register]
        if pointer in self.homes:
            self._at_home("store", register, pointer)

    def stream(self, starts: Mapping[int, tuple[int, int]], length: int) -> None:
        """Gives each register its pointer and offset, from where a loop is about to step. Y comes last."""
        self.uses_frame = True
        for register, (pointer, offset) in starts.items():
            self._bring(register, pointer)
            self._move(register, offset)
        self.held |= {register: (pointer, offset + length) for register, (pointer, offset) in starts.items()}

    def open_loop(self) -> None:
        self._loops.append(self.held[Y][1])
        self.held, self._arrived = {Y: self.held[Y]}, {}

    def close_loop(self) -> None:
        self._move(Y, self._loops.pop())

    def _reaches(self, register: int, pointer: int, offset: int) -> bool:
        held, start = self.held.get(register, (None, 0))
        return held == pointer and (-1 <= offset - start <= 0 if register == X else 0 <= offset - start < _REACH)

    def _jumps_about(self, pointer: int) -> bool:
        """Whether X holds it, and would have to move several times before Z is needed."""
        if self.held.get(X, (None, 0))[0] != pointer or self.held.get(Z, (None, 0))[0] == pointer:
            return False
        until = self._next_need(Z)
        offsets = [offset for position, offset in islice(self._upcoming[pointer], _LOOKAHEAD) if position < until]
        return sum(following != offset + 1 for offset, following in pairwise(offsets)) >= _JUMPS_WORTH_AN_EXCHANGE

    def _exchange(self) -> None:
        """X and Z."""
        for half in (0, 1):
            self.lines += [on_registers("mov", *pair) for pair in pairwise((0, X + half, Z + half, 0))]
        self.held = {{X: Z, Z: X}.get(register, register): held for register, held in self.held.items()}

    def _next_need(self, register: int) -> int:
        if register not in self.held:
            return _NEVER + 1
        pointer = self.held[register][0]
        for position, offset in islice(self._upcoming[pointer], _LOOKAHEAD):
            # To lose a pointer costs more than to move it, so any access counts, but for those to the frame.
            if pointer != FRAME or self._reaches(register, pointer, offset):
                return position
        return _NEVER

    def _give_way(self, registers: Sequence[int], pointer: int) -> int:
        for register in registers if pointer != FRAME else ():
            if self.held.get(register, (None, 0))[0] == pointer:
                return register
        offsets = [offset for _, offset in islice(self._upcoming[pointer], 4)]
        streams = bool(offsets) and offsets == list(range(offsets[0], offsets[0] + len(offsets)))
        if pointer == FRAME:  # X is too clumsy for spills, and Y is free to move
            return Y if self._next_need(Y) >= min(self._next_need(Z), _NEVER) else Z
        return max(registers, key=lambda r: (min(self._next_need(r), _NEVER), (r == X) == streams))

    def _window(self, register: int, pointer: int) -> int:
        """Where the register reaches the longest run of the coming accesses that the other one does not."""
        (_, first), *later = islice(self._upcoming[pointer], _LOOKAHEAD)
        low = high = first
        for _, offset in later:
            if not self._reaches(Y + Z - register, pointer, offset):
                if max(high, offset) - min(low, offset) >= _REACH:
                    break
                low, high = min(low, offset), max(high, offset)
        here = self.held[register][1]
        return here if here <= low and high < here + _REACH else low

    def _bring(self, register: int, pointer: int) -> None:
        if self.held.get(register, (None, 0))[0] == pointer:
            return
        written = {r & ~1 for line in self.lines[self._checked :] for r in line.writes} if self._arrived else set()
        self._checked = len(self.lines)
        self._arrived = {each: r for each, r in self._arrived.items() if r not in written}
        sources = [(r, offset) for r, (held, offset) in self.held.items() if held == pointer]
        sources += [(self._arrived[pointer], 0)] if pointer in self._arrived else []
        if sources:
            self.lines.append(on_registers("movw", register, sources[0][0]))
        else:
            self.fetched.add(pointer)
            self._at_home("load", register, pointer)
        self.held[register] = (pointer, sources[0][1] if sources else self._home_offsets[pointer])

    def _at_home(self, op: str, register: int, pointer: int) -> None:
        home = self.homes.get(pointer, 0)  # without one, the caller starts again
        self.uses_frame = True
        start = self.held[Y][1]
        self._move(Y, min(home, max(start, home + 2 - _REACH)))
        for half in (0, 1):
            self._access(op, register + half, Y, home + half, "" if half else "a pointer")

    def _move(self, register: int, offset: int) -> None:
        pointer, start = self.held[register]
        lines = moved(register, offset - start)
        if lines and self.carry_is_live:
            lines = [on_registers("sbc", 0, 0, "the carry waits"), *lines, on_registers("lsl", 0)]
        self.lines += lines
        self.held[register] = (pointer, offset)

    def _access(self, op: str, data: int, register: int, offset: int, comment: str) -> None:
        pointer, start = self.held[register]
        if register == X:
            place, suffix = "X+" if offset == start else "-X", ""
            self.held[X] = (pointer, offset + (offset == start))
        else:
            place, suffix = f"{_NAMES[register]}+{offset - start}", "d"
        if op == "store":
            self.lines.append(Line(f"st{suffix}", suffix=f"{place}, r{data}", comment=comment))
        else:
            self.lines.append(Line(f"ld{suffix}", (data,), suffix=f"r{data}, {place}", comment=comment))
