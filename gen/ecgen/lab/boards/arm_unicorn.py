"""Runs an ARM image in Unicorn, under a meter that models its cycles and follows its stack."""

import ctypes
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from ecgen.errors import CheckError
from ecgen.lab.boards.base import Stretch
from ecgen.lab.boards.helpers import load_helper
from ecgen.lab.tools import Tool

UNICORN = Tool("unicorn", "pip install unicorn", is_module=True)
RAM_START, RAM_BYTES, FLASH_BYTES = 0x20000000, 4 << 20, 4 << 20
_MOST_STRETCHES = 4096
_LONGEST_RUN_SECONDS = 1800
_OPEN, _WRITE, _READ, _EXIT, _FINISHED = 0x01, 0x05, 0x06, 0x18, 0x20026
_SEMIHOSTING_TRAPS = (2, 7)  # SVC, BKPT


@dataclass(frozen=True)
class Chip:
    model: int  # the meter's number for it
    cpu: str  # Unicorn's
    thumb: bool
    needs_alignment: bool = True


CHIPS = {
    "arm7": Chip(0, "TI925T", thumb=False),
    "arm9": Chip(1, "TI925T", thumb=False),
    "cortex-m4": Chip(2, "CORTEX_M4", thumb=True, needs_alignment=False),
    "cortex-m0": Chip(3, "CORTEX_M0", thumb=True),
}


class _Meter(ctypes.Structure):
    """The struct of meter.c."""

    _fields_ = (
        ("read_register", ctypes.c_void_p),
        ("flash", ctypes.c_void_p),
        *((name, ctypes.c_uint32) for name in ("flash_bytes", "model", "start_address", "stop_address")),
        ("register_ids", ctypes.c_int32 * 17),
        ("cycles", ctypes.c_uint64),
        ("stretches", ctypes.c_uint32),
        ("unaligned_at", ctypes.c_uint32),
        ("stretch_cycles", ctypes.c_uint64 * _MOST_STRETCHES),
        ("stretch_stack", ctypes.c_uint32 * _MOST_STRETCHES),
        ("state", ctypes.c_uint64 * 16),
    )


class Machine:
    def __init__(self, chip: Chip, image: Path) -> None:
        UNICORN.require()
        import unicorn
        from unicorn import arm_const

        self.chip = chip
        self.engine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB if chip.thumb else unicorn.UC_MODE_ARM)
        self.engine.ctl_set_cpu_model(getattr(arm_const, f"UC_CPU_ARM_{chip.cpu}"))
        self.engine.mem_map(0, FLASH_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self.engine.mem_map(RAM_START, RAM_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        with image.open("rb") as stream:
            elf = ELFFile(stream)
            for segment in elf.iter_segments("PT_LOAD"):
                self.engine.mem_write(segment["p_vaddr"], segment.data())
            table: Any = elf.get_section_by_name(".symtab")
            self.symbols: dict[str, int] = {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}
        names = [*(f"R{number}" for number in range(13)), "SP", "LR", "PC", "CPSR"]
        self._ids = [getattr(arm_const, f"UC_ARM_REG_{name}") for name in names]
        self._attach_meter()

    def _attach_meter(self) -> None:
        """The Python binding takes only Python hooks, so these go to the library that it has loaded."""
        import unicorn
        from unicorn.unicorn_py3.unicorn import uclib

        self._flash = ctypes.create_string_buffer(bytes(self.engine.mem_read(0, FLASH_BYTES)))
        start, stop = (self.symbols.get(f"lab_{edge}", -1) & ~1 for edge in ("start", "stop"))
        read_register = ctypes.cast(uclib.uc_reg_read, ctypes.c_void_p)
        flash = (ctypes.addressof(self._flash), FLASH_BYTES)
        self._meter = _Meter(read_register, *flash, self.chip.model, start, stop, tuple(self._ids))
        library = load_helper("arm/meter.c")
        hooks = [(unicorn.UC_HOOK_CODE, library.on_instruction)]
        if self.chip.needs_alignment:
            hooks.append((unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, library.on_access))
        for kind, hook in hooks:
            everywhere = (ctypes.c_uint64(1), ctypes.c_uint64(0))
            arguments = (ctypes.cast(hook, ctypes.c_void_p), ctypes.byref(self._meter), *everywhere)
            if status := uclib.uc_hook_add(self.engine._uch, ctypes.byref(ctypes.c_size_t()), kind, *arguments):
                raise CheckError(f"Unicorn refused the meter: error {status}")

    def get(self, register: int) -> int:
        return int(self.engine.reg_read(self._ids[register]))

    def set(self, register: int, value: int) -> None:
        self.engine.reg_write(self._ids[register], value)

    def call(self, name: str, *arguments: int, timeout: int = 0) -> int:
        """Runs a routine on an empty stack. Returns its cycles, from its first instruction until it has returned."""
        import unicorn

        back = FLASH_BYTES - 4
        for register, value in (*enumerate(arguments), (13, RAM_START + RAM_BYTES), (14, back | self.chip.thumb)):
            self.set(register, value)
        ctypes.memset(self._meter.state, 0, ctypes.sizeof(self._meter.state))
        self._meter.cycles = 2 * self.chip.thumb  # the meter learns only afterwards that a Thumb branch was taken
        try:
            self.engine.emu_start(self.symbols[name], back, timeout=timeout * 1_000_000)
        except unicorn.UcError as error:
            raise CheckError(f"the image faulted at {self.get(15):#x}: {error}") from None
        if self._meter.unaligned_at:
            raise CheckError(f"an unaligned access at {self._meter.unaligned_at:#x}")
        return int(self._meter.cycles)

    def on_trap(self, action: Callable[[int], None]) -> None:
        import unicorn

        self.engine.hook_add(unicorn.UC_HOOK_INTR, lambda _engine, number, _data: action(number))

    @property
    def stretches(self) -> list[Stretch]:
        meter = self._meter
        if meter.stretches > _MOST_STRETCHES:
            raise CheckError(f"the image measures more than {_MOST_STRETCHES} stretches")
        return [Stretch(meter.stretch_cycles[i], meter.stretch_stack[i]) for i in range(meter.stretches)]


class Host:
    """Answers an image's semihosting calls."""

    def __init__(self, machine: Machine, request: bytes) -> None:
        self.machine, self.request, self.reply = machine, request, bytearray()
        self.failure: str | None = f"the image did not finish in {_LONGEST_RUN_SECONDS} s"
        machine.on_trap(self._serve)

    def run(self) -> bytes:
        self.machine.call("lab_reset", timeout=_LONGEST_RUN_SECONDS)
        if self.failure:
            raise CheckError(self.failure)
        return bytes(self.reply)

    def _serve(self, trap: int) -> None:
        machine, engine = self.machine, self.machine.engine
        operation, argument = machine.get(0), machine.get(1)
        if trap not in _SEMIHOSTING_TRAPS or operation not in (_OPEN, _WRITE, _READ):
            self.failure = f"the image faulted at {machine.get(15):#x}"
            if trap in _SEMIHOSTING_TRAPS and operation == _EXIT:
                self.failure = None if argument == _FINISHED else "the image read past the end of its request"
            engine.emu_stop()
            return
        _, address, length = struct.unpack("<3I", engine.mem_read(argument, 12))
        missing = 0
        if operation == _WRITE:
            self.reply += engine.mem_read(address, length)
        elif operation == _READ:
            chunk, self.request = self.request[:length], self.request[length:]
            engine.mem_write(address, chunk)
            missing = length - len(chunk)
        machine.set(0, missing)
        if machine.chip.thumb:
            machine.set(15, machine.get(15) + 2 | 1)
