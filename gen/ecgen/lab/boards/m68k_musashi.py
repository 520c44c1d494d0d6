"""Runs a 68000 image on Musashi, with its miscounts corrected and odd word accesses caught."""

import ctypes
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from elftools.elf.elffile import ELFFile

from ecgen.errors import CheckError
from ecgen.lab.boards.helpers import load_helper
from ecgen.lab.tools import Tool, run

MUSASHI = Tool("machine68k", "pip install machine68k", is_module=True)
STACK_TOP, STACK_BYTES = 0xF00000, 0x20000
_RAM_KIB = STACK_TOP // 1024
_RETURN, _FAULT, _VECTORS = 0x400, 0x404, 256
_A_LINE, _TRAP_CYCLES = 0xA000, 4
_SLICE = 1_000_000
_MOST_CYCLES = 200_000_000_000
_FLAT_DIVIDE = 140

# Opcode mask and pattern, and the cycles that Musashi leaves out.
_MISCOUNTS = (
    (0xB1F0, 0x9080, 2),  # ADD.L and SUB.L between registers
    (0xB1F8, 0x8080, 2),  # AND.L and OR.L between registers
    (0xB1F0, 0x91C0, 2),  # ADDA.L and SUBA.L between registers
    (0xF1F8, 0x5048, 4),  # ADDQ.W to an address register
    (0xFFF8, 0x0280, 2),  # ANDI.L to a register: 14 in some editions of the manual, 16 in others
)


def divide_cycles(dividend: int, divisor: int) -> int:
    """DIVU's time, by Jorge Cwik's analysis of its microcode: it depends on how each quotient bit comes about."""
    if dividend >> 16 >= divisor:
        return 10
    total, aligned = 76, divisor << 16
    for _ in range(15):
        dividend <<= 1
        total += 0 if dividend >> 32 else 2 if dividend >= aligned else 4
        dividend -= aligned * (dividend >= aligned)
    return total


class Musashi:
    """One at a time: the emulator's state is global. Unless it is `metered` it is far quicker, and miscounts."""

    def __init__(self, image: Path, *, metered: bool = True) -> None:
        MUSASHI.require()
        import machine68k

        self._machine = machine68k.Machine(machine68k.CPUType.M68000, _RAM_KIB)
        self.cpu, self.memory = self._machine.cpu, self._machine.mem
        self.cycles = 0
        self._pause = self._machine.create_execute_end("pause")
        self._hooks: dict[int, Callable[[], None]] = {}
        self._trap = _A_LINE | self._machine.traps.alloc(lambda _opcode, _address: self._pause)
        self._executed: list[int] = []
        self._missed: dict[int, int] = {}
        self._fault = ""
        self._load(image)
        for vector in range(2, _VECTORS):
            self.memory.w32(4 * vector, _FAULT)
        self.memory.w32(0, STACK_TOP)
        self.memory.w32(4, _RETURN)
        self.cpu.pulse_reset()
        self.memory.w16(_RETURN, self._trap)
        self.hook(_FAULT, self._exception)
        if metered:
            listing = run(["m68k-linux-gnu-objdump", "-d", "--no-show-raw-insn", image]).decode()
            self._divides = {int(at, 16) for at in re.findall(r"^ *([0-9a-f]+):\s+divu", listing, re.MULTILINE)}
            self.cpu.set_instr_hook_callback(self._watch_divides if self._divides else self._executed.append)
        self.memory.set_invalid_func(self._outside)
        # The binding takes only Python hooks, so this one goes to the C beneath it.
        self._odd_address = ctypes.c_uint()
        on_access = load_helper("m68k/odd_access.c").on_access
        ctypes.CDLL(machine68k.__file__).mem_set_trace_func(on_access, ctypes.byref(self._odd_address))
        self.memory.set_trace_mode(True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.memory.set_trace_mode(False)
        self.cpu.set_instr_hook_callback(None)
        self._machine.cleanup()

    def _load(self, image: Path) -> None:
        with image.open("rb") as stream:
            elf = ELFFile(stream)
            for segment in elf.iter_segments("PT_LOAD"):
                self.memory.w_block(segment["p_vaddr"], segment.data().ljust(segment["p_memsz"], b"\0"))
            symbols = elf.get_section_by_name(".symtab").iter_symbols()
            self.symbols: dict[str, int] = {symbol.name: symbol["st_value"] for symbol in symbols}

    def hook(self, address: int, action: Callable[[], None]) -> None:
        """Replaces the routine at the address by the action."""
        self._hooks[address] = action
        self.memory.w_block(address, self._trap.to_bytes(2, "big") + bytes.fromhex("4e75"))

    def call(self, name: str, arguments: Sequence[int] = ()) -> int:
        """The cycles from the routine's first instruction to its return."""
        frame = b"".join(value.to_bytes(4, "big") for value in (_RETURN, *arguments))
        self.memory.w_block(STACK_TOP - len(frame), frame)
        self.cpu.w_sp(STACK_TOP - len(frame))
        self.cpu.w_pc(self.symbols[name])
        start = self.cycles
        while self.cycles - start < _MOST_CYCLES:
            result = self._machine.execute(_SLICE)
            self.cycles += result.cycles + self._correction()
            if self._odd_address:
                raise CheckError(f"the 68000 made a word access at the odd address {self._odd_address.value:#x}")
            if self._fault:
                raise CheckError(self._fault)
            if result.result is self._pause:
                self.cycles -= _TRAP_CYCLES
                if (address := self.cpu.r_pc() - 2) == _RETURN:
                    return self.cycles - start
                self._hooks[address]()
        raise CheckError(f"{name} did not return in {_MOST_CYCLES} cycles on Musashi")

    def _correction(self) -> int:
        counts = Counter(self._executed)
        self._executed.clear()
        for address in counts.keys() - self._missed.keys():
            opcode = self.memory.r16(address)
            self._missed[address] = sum(cycles for mask, pattern, cycles in _MISCOUNTS if opcode & mask == pattern)
        return sum(self._missed[address] * count for address, count in counts.items())

    def _watch_divides(self, address: int) -> None:
        self._executed.append(address)
        if address in self._divides:
            opcode = self.memory.r16(address)
            mode = opcode & 0x3F
            if mode < 8 or mode == 0x3C:  # a divisor in memory keeps Musashi's figure, which is an upper bound
                divisor = self.cpu.r_reg(mode) & 0xFFFF if mode < 8 else self.memory.r16(address + 2)
                self.cycles += divide_cycles(self.cpu.r_reg(opcode >> 9 & 7), divisor) - _FLAT_DIVIDE

    def _outside(self, _mode: str, _width: int, address: int) -> None:
        self._fault = self._fault or f"the 68000 reached outside memory, to {address:#x}, near {self.cpu.r_pc():#x}"

    def _exception(self) -> None:
        raise CheckError(f"the 68000 took an exception near {self.memory.r32(self.cpu.r_sp() + 2):#x}")
