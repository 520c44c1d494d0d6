"""The registers, and what each instruction costs."""

from dataclasses import dataclass

from ecgen.targets.loadstore.finish.listing import BaseLine
from ecgen.targets.loadstore.machine import Machine

# A product lands in r0 and r1. Between steps r0 is free, and so is SPARE, through which constants pass.
LOW, HIGH, OTHER_ZERO, SPARE = 0, 1, 2, 25
X, Y, Z = 26, 28, 30
FIRST_WITH_IMMEDIATES = 16
SAVED = (*range(2, 18), Y, Y + 1)
ARGUMENTS = (24, 22, 20, 18)  # the low register of each
FRAME = 32  # the first of the pointers' numbers. The parameters' follow

_CYCLES = {"ret": 5, "lpm_next": 3, "jmp": 3, "set_sp": 5, "note": 0, "label": 0}
_CYCLES |= dict.fromkeys(("mul", "adiw", "sbiw", "ld", "ldd", "st", "std", "push", "pop", "brne", "rjmp"), 2)
_BYTES = {"jmp": 4, "set_sp": 10, "note": 0, "label": 0}


@dataclass(frozen=True, kw_only=True)
class Atmega(Machine):
    word_bits: int = 8
    registers: tuple[int, ...] = (*range(18, SPARE), *range(17, OTHER_ZERO, -1))
    stack_pointer: int = FRAME
    link_register: int = -1  # a call pushes the way back

    def register_name(self, register: int) -> str:
        return f"r{register}"

    def is_cheap(self, number: int) -> bool:
        return True

    def is_mask(self, number: int) -> bool:
        return True

    def reaches(self, offset: int, *, from_stack: bool, half: bool = False) -> bool:
        return True


@dataclass(slots=True)
class Line(BaseLine):
    """A step of the simpler machine, or a real instruction, whose suffix is all its operands."""

    def spelling(self) -> tuple[str, str]:
        return f"{self.op} ", self.suffix

    @property
    def cycles(self) -> int:
        """On a chip with over 128 KB of flash, where they are most. A loop's branch is taken."""
        return _CYCLES.get(self.op, 1)

    @property
    def size(self) -> int:
        return _BYTES.get(self.op, 2)


def on_registers(op: str, first: int, second: int | None = None, comment: str = "") -> Line:
    """For an instruction that writes its first operand."""
    return Line(op, (first,), suffix=f"r{first}" if second is None else f"r{first}, r{second}", comment=comment)


def with_number(op: str, register: int, number: int, comment: str = "") -> Line:
    return Line(op, (register,), suffix=f"r{register}, {number if number < 64 else hex(number)}", comment=comment)


def multiply(x: int, y: int) -> Line:
    return Line("mul", (LOW, HIGH), suffix=f"r{x}, r{y}")
