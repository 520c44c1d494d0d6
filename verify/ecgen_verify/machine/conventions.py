"""Calling conventions: where a routine finds its pointers, and what it must leave as it was."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.machine.effects import Space
from ecgen_verify.machine.execute import Run, Stack
from ecgen_verify.machine.isa import aarch64, avr, riscv
from ecgen_verify.machine.isa.arm import FLOATING
from ecgen_verify.machine.memory import Region
from ecgen_verify.machine.values import Datum, Spread, spread

_STACK_TOP = 0x00F0_0000
_STACK_SIZE = 0x4_0000
_RETURN = 0x00FF_FF00


class Convention(ABC):
    scenarios = 32  # placements of the operands that one run covers
    operand_space = Space.MAIN
    bases: tuple[int, ...]  # of the places where operands may lie
    spacing = 0x2_0000  # between operands; each straddles the middle of its share in some scenario
    symbol_prefix = ""
    preserved: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()  # not to be written at all
    pushed = 0  # bytes by which the call has moved the stack pointer

    def placement(self, operand: int, size: int, alignment: int) -> int | Spread:
        generator = random.Random(operand)
        steps = [alignment * step for step in range(self.scenarios)]
        generator.shuffle(steps)
        if self.scenarios * alignment < size and self.scenarios < 256:
            steps[::2] = [generator.randrange(0, size, alignment) for _ in steps[::2]]
        middle = self.spacing * operand + self.spacing // 2
        return spread(tuple(generator.choice(self.bases) + middle - step for step in steps))

    @abstractmethod
    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        """Set up a call, and return the address that it comes back to. `variant` picks between legal callers."""

    def call(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool = False) -> None:
        symbol = self.symbol_prefix + symbol
        if symbol not in run.program.image.addresses:
            raise Fault(Claim.DEFINED, f"no assembly file defines {symbol}")
        end = self.enter(run, symbol, pointers, variant)
        stack_pointer = run[run.isa.stack_pointer]
        assert isinstance(stack_pointer, int)
        before = {name: run[name] for name in self.preserved} | {run.isa.stack_pointer: stack_pointer - self.pushed}
        run.reserved = self.reserved
        run.until(run.program.image.addresses[symbol], end)
        for name, datum in before.items():
            if run[name] != datum:
                raise Fault(Claim.CONVENTION, f"returns with {name} changed", run.values.graph.location)


def _descending_stack(run: Run, pointer: int, above: int = 0, red_zone: int = 0) -> Region:
    """`above` bytes from the stack pointer up belong to the routine too."""
    region = run.memory.add(Region("the stack", Space.MAIN, pointer - _STACK_SIZE, _STACK_SIZE + above))
    run.stack = Stack(region, red_zone=red_zone)
    run[run.isa.stack_pointer] = pointer
    return region


class SystemV(Convention):
    bases = (0x1000_0000, 0x7FFF_0000, 0xFFFF_0000, 0xFFFD_0000, 0xFFFB_0000, 0x7F12_7FFF_0000)
    preserved = ("rbx", "rbp", "r12", "r13", "r14", "r15", "df", "fs_offset")
    pushed = -8

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        stack = _descending_stack(run, 0x7FFD_0000_0008 + 16 * variant, above=8, red_zone=128)
        run.memory.write(stack, _STACK_SIZE, _RETURN, 64)
        for name, pointer in zip(("rdi", "rsi", "rdx", "rcx", "r8", "r9"), pointers, strict=False):
            run[name] = pointer
        run["df"] = 0
        return _RETURN


class Aapcs(Convention):
    bases = (0x2000_0000, 0x7FFF_0000, 0x7FFD_0000, 0xC000_0000)
    preserved = (*(f"r{number}" for number in range(4, 12)), *FLOATING[16:])

    def __init__(self, *, has_arm_state: bool, reserves_r9: bool) -> None:
        self.has_arm_state = has_arm_state
        self.reserved = ("r9",) if reserves_r9 else ()

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        _descending_stack(run, _STACK_TOP + 8 * variant)
        for number, pointer in enumerate(pointers):
            run[f"r{number}"] = pointer
        # Where there are two states, the caller is in each by turns.
        end = run["lr"] = _RETURN | (not (variant and self.has_arm_state))
        return end


class Aapcs64(Convention):
    bases = SystemV.bases
    preserved = (*(f"x{number}" for number in range(19, 30)), *aarch64.LANES[16:32:2])  # and the low halves of v8-v15
    reserved = ("x18",)  # some platforms keep it, and may change it at any moment

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        _descending_stack(run, 0x7FFD_0000_0000 + 16 * variant)
        for number, pointer in enumerate(pointers):
            run[f"x{number}"] = pointer
        run["x30"] = _RETURN
        return _RETURN


class Ilp32(Convention):
    """RISC-V's. No floating-point register is modelled, so an instruction that names one is refused."""

    bases = (0x2000_0000, 0x7FFF_0000, 0x7FFD_0000, 0xC000_0000)
    preserved = riscv.SAVED
    reserved = ("gp", "tp")  # an interrupt handler may rely on them

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        _descending_stack(run, _STACK_TOP + 16 * variant)
        for name, pointer in zip(riscv.ARGUMENTS, pointers, strict=False):
            run[name] = pointer
        run["ra"] = _RETURN
        return _RETURN


class Gcc68000(Convention):
    bases = (0x20_0000, 0x40_8000, 0x7F_0000, 0x90_0000)
    preserved = (*(f"d{number}" for number in range(2, 8)), *(f"a{number}" for number in range(2, 7)))
    pushed = -4

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        stack = _descending_stack(run, _STACK_TOP + 2 * variant, above=4 + 4 * len(pointers))
        for place, word in enumerate((_RETURN, *pointers)):
            run.memory.write(stack, _STACK_SIZE + 4 * place, word, 32)
        return _RETURN


class AvrGcc(Convention):
    scenarios = 256  # every low byte of a pointer
    operand_space = Space.EXTERNAL
    bases = (0x1400, 0x7400)
    spacing = 0x1800
    preserved = tuple(f"r{number}" for number in (*range(1, 18), 28, 29))  # r1 is 0

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        assert isinstance(run.isa, avr.Avr)
        lowest, top, end, size = 0xD800, 0xFF00 + 0x55 * variant, 2, run.isa.return_bytes
        self.pushed = -size
        stack = run.memory.add(Region("the stack", Space.EXTERNAL, lowest, top + size - lowest))
        run.stack, run["top"], run["r1"] = Stack(stack), top, 0
        for offset, byte in enumerate((end // 2).to_bytes(size), top - lowest):
            run.memory.write(stack, offset, byte, 8)
        for low, pointer in zip((24, 22, 20, 18), pointers, strict=False):
            run[f"r{low}"], run[f"r{low + 1}"] = (run.values.slice(pointer, bit, 8) for bit in (0, 8))
        return end


class SdccLarge(Convention):
    scenarios = 256  # every offset in a page
    operand_space = Space.EXTERNAL
    bases = (0x2000, 0x8000)
    spacing = 0x1800
    symbol_prefix = "_"
    pushed = 2

    def enter(self, run: Run, symbol: str, pointers: Sequence[Datum], variant: bool) -> int:
        image, end = run.program.image, 0xFFF0
        for space, address, size in image.scratch:
            run.memory.add(Region("a static frame", space, address, size))
        start = image.stack_start + variant
        stack = run.memory.add(Region("the stack", Space.INTERNAL, start, 256 - start))
        run.stack = Stack(stack, grows_up=True)
        run.memory.write(stack, 0, end, 16)
        run["sp"] = start + 1
        run["dpl"], run["dph"] = (run.values.slice(pointers[0], low, 8) for low in (0, 8))
        for number, pointer in enumerate(pointers[1:], 2):
            name = f"{symbol}_PARM_{number}"
            space = Space.EXTERNAL if name in image.external else Space.INTERNAL
            found = run.memory.find(space, image.addresses.get(name, -1), 2)
            if found is None:
                raise Fault(Claim.CONVENTION, f"{name} is not two bytes of RAM")
            run.memory.write(*found, pointer, 16)
        return end
