"""Writes each step of the simpler machine as real instructions."""

from collections.abc import Mapping, Sequence

from ecgen.targets.avr.isa import (
    FIRST_WITH_IMMEDIATES,
    FRAME,
    HIGH,
    LOW,
    SPARE,
    Line,
    X,
    Y,
    Z,
    multiply,
    on_registers,
    with_number,
)
from ecgen.targets.avr.pointers import Pointers

_WITH_IMMEDIATE = {"sub": "subi", "sbc": "sbci", "and": "andi", "or": "ori"}
_READ_CARRY = ("adc", "sbc", "borrow_mask")
_LEAVE_CARRY = ("load", "store", "mov", "constant", "and", "or", "eor", "note")
_BRANCH_BYTES, _RELATIVE_JUMP_BYTES = 128, 4096


def multiplies(step: Line) -> bool:
    """Whether it overwrites r1."""
    if step.op == "accumulate":
        return len(step.reads) == len(step.writes) + 2
    return step.op in ("product", "stream") or (
        step.op in ("point", "look_up") and abs(int(step.suffix.split()[-1])) > 1
    )


def _carry_lives(steps: Sequence[Line]) -> list[bool]:
    """Before each step."""
    live, lives = False, []
    for step in reversed(steps):
        live = step.op in _READ_CARRY or (live and step.op in _LEAVE_CARRY)
        lives.append(live)
    return lives[::-1]


class Speller:
    def __init__(self, steps: Sequence[Line], homes: Mapping[int, int], zero: int) -> None:
        self.zero = zero  # the register that holds 0
        self.lines: list[Line] = []
        self.pointers = Pointers(steps, homes, self.lines)
        self._spare: int | None = None  # what SPARE holds
        self._loops: list[int] = []  # the line that starts each that is open
        for step, self.pointers.carry_is_live in zip(steps, _carry_lives(steps), strict=True):
            first = len(self.lines)
            self._spell(step)
            if step.comment and step.offset is None and len(self.lines) > first:
                self.lines[first].comment = step.comment

    def _emit(self, op: str, first: int, second: int | None = None) -> None:
        self.lines.append(on_registers(op, first, second))

    def _holding(self, number: int) -> int:
        if number and number != self._spare:
            self.lines.append(with_number("ldi", SPARE, number))
            self._spare = number
        return SPARE if number else self.zero

    def _with_constant(self, op: str, register: int, number: int) -> None:
        if op in _WITH_IMMEDIATE and register >= FIRST_WITH_IMMEDIATES:
            self.lines.append(with_number(_WITH_IMMEDIATE[op], register, number))
        else:
            self._emit(op, register, self._holding(number))

    def _spell(self, step: Line) -> None:
        to = step.writes[0] if step.writes else 0
        match step.op:
            case "note":
                self.lines.append(step)
            case "load" | "store":
                self.pointers.transfer(step)
            case "constant" if to >= FIRST_WITH_IMMEDIATES:
                self.lines.append(with_number("ldi", to, int(step.suffix)))
            case "constant":
                self._emit("mov", to, self._holding(int(step.suffix)))
            case "neg":
                self._emit("neg", to)
            case "borrow_mask":
                self._emit("sbc", to, to)
            case "set_carry":
                self._emit("lsl", to)
            case "sign_mask":
                self._emit("lsl", to)
                self._emit("sbc", to, to)
            case "shift":
                self._shift(to, int(step.suffix))
            case "product":
                self._product(step.writes, *step.reads)
            case "accumulate":
                self._accumulate(step.writes, step.reads[len(step.writes) :])
            case "point":
                register = self.pointers.derive(to, step.reads[0])
                self._add_scaled((register, register + 1), step.reads[1], int(step.suffix))
                self.pointers.keep(register)
            case "look_up":
                self._look_up(step)
            case "stream":
                self._stream(step)
            case "funnel":
                self._funnel(to, step.reads[1], int(step.suffix))
            case "label":
                self.pointers.open_loop()
                self._spare = None
                self._loops.append(len(self.lines))
                self.lines.append(step)
            case "again":
                self._close_loop(to, step.suffix)
            case _ if step.suffix:
                self._with_constant(step.op, to, int(step.suffix))
            case _:
                self._emit(step.op, to, step.reads[-1])

    def _shift(self, register: int, amount: int) -> None:
        """Left, or right for a negative amount."""
        left, distance = amount > 0, abs(amount)
        if distance == 7:  # the one bit that stays goes through the carry
            self._emit("lsr" if left else "lsl", register)
            self._emit("mov", register, self.zero)
            self._emit("ror" if left else "rol", register)
            return
        if distance >= 4:
            self._emit("swap", register)
            self._with_constant("and", register, 0xF0 if left else 0x0F)
        for _ in range(distance % 4):
            self._emit("lsl" if left else "lsr", register)

    def _funnel(self, register: int, neighbour: int, amount: int) -> None:
        """A shift that takes its new bits from the byte beside it."""
        self._emit("mov", LOW, neighbour)
        for _ in range(abs(amount)):
            self._emit("lsl" if amount > 0 else "lsr", LOW)
            self._emit("rol" if amount > 0 else "ror", register)

    def _product(self, results: Sequence[int], x: int, y: int) -> None:
        self.lines.append(multiply(x, y))
        if results[0] % 2 == 0 and results[-1] == results[0] + 1:
            self.lines.append(Line("movw", tuple(results), suffix=f"r{results[0]}, r{LOW}"))
        else:
            for result, half in zip(results, (LOW, HIGH), strict=False):
                self._emit("mov", result, half)

    def _accumulate(self, total: Sequence[int], factors: Sequence[int], ops: tuple[str, str] = ("add", "adc")) -> None:
        """Adds a byte, or the product of two."""
        if len(factors) == 2:
            self.lines.append(multiply(*factors))
        addend = (LOW, HIGH) if len(factors) == 2 else factors
        for i, register in enumerate(total):
            self._emit(ops[i > 0], register, addend[i] if i < len(addend) else self.zero)

    def _add_scaled(self, total: Sequence[int], index: int, scale: int) -> None:
        factors = (index,) if abs(scale) == 1 else (index, self._holding(abs(scale)))
        self._accumulate(total, factors, ("add", "adc") if scale > 0 else ("sub", "sbc"))

    def _look_up(self, step: Line) -> None:
        """A table may lie anywhere in flash, so r26 has its address's third byte. The template has the macros."""
        symbol, *places, size = step.suffix.split()
        address = (Z, Z + 1, X)
        self._point_at(symbol, address)
        for index, place in zip(step.reads, places, strict=True):  # each is one byte of an index
            self._add_scaled(address[int(place) :], index, int(size))
        self.lines.append(Line("set_page", suffix=f"r{X}"))
        for register in step.writes:
            self._emit("lpm_next", register)

    def _point_at(self, symbol: str, address: Sequence[int]) -> None:
        for register, part in zip(address, ("lo8", "hi8", "hh8"), strict=True):
            self.pointers.held.pop(register, None)
            self.lines.append(Line("ldi", (register,), suffix=f"r{register}, {part}({symbol})", symbol=symbol))

    def _stream(self, step: Line) -> None:
        """X reads one operand, Z the other, which may be in flash, and Y writes the result."""
        (op, length, start, x, y), (x_pointer, y_pointer, *masks) = step.suffix.split(), step.reads
        starts = {X: (x_pointer, int(x))} if x != "zero" else {}
        starts |= {Z: (y_pointer, int(y))} if y.isdigit() else {}
        self.pointers.stream(starts | {Y: (FRAME, int(start))}, int(length))
        if Z not in starts:
            self._point_at(y, (Z, Z + 1, SPARE))
            self.lines.append(Line("set_page", suffix=f"r{SPARE}"))
        self.lines += [
            with_number("ldi", SPARE, int(length)),
            Line("clc"),
            Line("label", suffix="0", passes=int(length)),
        ]
        self.lines.append(Line("ld", suffix=f"r{LOW}, X+") if X in starts else on_registers("mov", LOW, self.zero))
        self.lines.append(Line("ld", suffix=f"r{HIGH}, Z+") if Z in starts else on_registers("lpm_next", HIGH))
        self.lines += [*(on_registers("and", HIGH, mask) for mask in masks), on_registers(op, LOW, HIGH)]
        self.lines += [Line("st", suffix=f"Y+, r{LOW}"), on_registers("dec", SPARE), Line("brne", suffix="0b")]
        self._spare = None

    def _close_loop(self, counter: int, label: str) -> None:
        self.pointers.close_loop()
        self._emit("dec", counter)
        distance = sum(line.size for line in self.lines[self._loops.pop() :])
        if distance + 2 <= _BRANCH_BYTES:
            self.lines.append(Line("brne", suffix=label))
        else:
            jump = Line("rjmp" if distance + 4 <= _RELATIVE_JUMP_BYTES else "jmp", suffix=label)
            self.lines += [Line("breq", suffix=f".+{jump.size}"), jump]
