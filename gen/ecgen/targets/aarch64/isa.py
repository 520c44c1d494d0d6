"""The registers, and what an immediate holds."""

from dataclasses import dataclass

from ecgen.ir.values import split_words
from ecgen.targets.loadstore.machine import Bursts, Machine

ONES = (1 << 64) - 1
FIRST_SAVED, LR, SP = 19, 30, 31
NARROW = " on 32 bits"  # after a mnemonic: its registers, but for an address, are named by their low halves
LOAD_HALF = "ldr of a half"


def name(register: int) -> str:
    return "sp" if register == SP else f"x{register}"


def is_addend(number: int) -> bool:
    """Twelve bits, which may be moved up by twelve."""
    return number < 1 << 12 or (number < 1 << 24 and number % (1 << 12) == 0)


def is_bitmask(number: int) -> bool:
    """One run of ones, rotated within an element of 2, 4 .. 64 bits, and that element repeated."""
    size = 64
    while size > 2 and number >> (size // 2) == number % (1 << (size // 2)):
        size //= 2
        number %= 1 << size
    rotated = (number >> 1) | ((number & 1) << (size - 1))
    return (number ^ rotated).bit_count() == 2  # a run has two ends


def quarters_to_set(number: int) -> dict[int, int]:
    """By their shifts, the 16-bit parts that differ from the rest: from zeros, or from ones if those are more."""
    quarters = split_words(number, 16, 4)
    rest = 0xFFFF if quarters.count(0xFFFF) > quarters.count(0) else 0
    return {16 * i: quarter for i, quarter in enumerate(quarters) if quarter != rest}


@dataclass(frozen=True, kw_only=True)
class A64(Machine):
    word_bits: int = 64
    # x18 is the platform's. Profilers follow x29 at any moment, and x30 stays a return address.
    registers: tuple[int, ...] = (*range(18), *range(FIRST_SAVED, 29))
    stack_pointer: int = SP
    link_register: int = LR
    load_bursts: Bursts = Bursts.CONSECUTIVE

    def register_name(self, register: int) -> str:
        return name(register)

    def is_cheap(self, number: int) -> bool:
        return is_bitmask(number) or len(quarters_to_set(number)) <= 2

    def is_mask(self, number: int) -> bool:
        return is_bitmask(number)

    def reaches(self, offset: int, *, from_stack: bool, half: bool = False) -> bool:
        return 0 <= offset < (4 if half else 8) << 12
