"""The facts about each ARM core that code generation depends on."""

from dataclasses import dataclass
from functools import lru_cache

from ecgen.model.cores.arm import ArmCore, Timing
from ecgen.targets.loadstore.machine import Bursts, Machine

FULL = 0xFFFFFFFF
IP, SP, LR, PC = 12, 13, 14, 15
_NAMES = {SP: "sp", LR: "lr", PC: "pc"}


def name(register: int) -> str:
    return _NAMES.get(register, f"r{register}")


@lru_cache(maxsize=4096)
def _is_rotated_byte(number: int) -> bool:
    return any((number << turn | number >> 32 - turn) & FULL < 256 for turn in range(0, 32, 2))


@dataclass(frozen=True, kw_only=True)
class Isa(Machine):
    core: ArmCore
    encoding: str
    narrow: bool  # Thumb-1: two operands, eight registers, no predication, and every operation sets flags
    timing: Timing
    addressing: str  # the option's value

    @property
    def has_umaal(self) -> bool:
        return self.core.has_umaal

    @property
    def multiplier_leaks(self) -> bool:
        """Whether every multiply stops early on a short Rs."""
        return self.core.multiplier == "second_factor"

    def multiplies_halves(self, constant_time: bool) -> bool:
        """Thumb-1 has no long multiply. A Cortex-M3's stops early by both factors, which no padding hides cheaply."""
        return self.narrow or (self.core.multiplier == "long" and constant_time)

    def register_name(self, register: int) -> str:
        return name(register)

    def is_mask(self, number: int) -> bool:
        return self.is_immediate(number) or self.is_immediate(number ^ FULL)  # AND, or BIC

    def is_immediate(self, number: int) -> bool:
        """As the last operand of arithmetic."""
        if self.narrow:
            return False
        if self.encoding == "arm":
            return _is_rotated_byte(number)
        byte = number & 0xFF or number >> 8 & 0xFF
        repeated = (byte * 0x00010001, byte * 0x01000100, byte * 0x01010101)
        return number in repeated or number // (number & -number) < 256

    @staticmethod
    def leading_immediate(number: int) -> int:
        """The top bits of a number, as many as an immediate of ARM or Thumb-2 surely holds."""
        low_bits = max(0, number.bit_length() - 7) & ~1
        return number >> low_bits << low_bits

    def is_cheap(self, number: int) -> bool:
        if self.narrow:
            return number < 256 or number ^ FULL < 256
        wide_move = self.encoding == "thumb2" and number < 1 << 16
        return wide_move or self.is_mask(number)

    def reaches(self, offset: int, *, from_stack: bool, half: bool = False) -> bool:
        if self.narrow:
            return offset <= (62 if half else 124) if not from_stack else not half and offset <= 1020
        return offset <= 4095


def isa_of(core: ArmCore, addressing: str) -> Isa:
    narrow, timing = core.encoding == "thumb1", core.cycles
    isa = Isa(
        word_bits=32,
        registers=tuple(range(8)) if narrow else (0, 1, 2, 3, IP, LR, 4, 5, 6, 7, 8, 9, 10, 11),
        stack_pointer=SP,
        link_register=LR,
        parking=(IP, LR, 8, 9, 10, 11) if narrow else (),
        saved_parking=(8, 9, 10, 11),
        load_bursts=Bursts.ANY if timing.load_after_load < timing.load else Bursts.CONSECUTIVE,
        store_bursts=timing.store > 1 and not narrow,
        core=core,
        encoding=core.encoding,
        narrow=narrow,
        timing=timing,
        addressing=addressing,
    )
    # Without literals, Thumb-1 needs a second register to make a constant in the middle of a carry chain.
    return isa.without(IP) if narrow and addressing == "execute_only" else isa
