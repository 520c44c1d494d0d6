"""An ATmega in simavr's library, which counts every cycle."""

import ctypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from elftools.elf.elffile import ELFFile

from ecgen.errors import CheckError
from ecgen.lab.boards.helpers import load_helper
from ecgen.lab.tools import Tool

SIMAVR = Tool("simavr", "apt-get install simavr libsimavr-dev libelf-dev")
DATA_SPACE = 0x80_0000  # where the linker puts RAM
_STACK_POINTER = 0x5D
_MOST_CYCLES = 20_000_000_000
_FAULTS = {1: "the chip crashed", 2: "the stack ran into the static data", 3: "the image did not finish"}


@dataclass(frozen=True)
class Atmega:
    name: str
    flash_bytes: int
    ram_start: int
    ram_end: int  # its last byte
    return_bytes: int  # that a call pushes


# With RAM on its external bus, so that the lab's buffers fit beside any workspace.
ATMEGA2560 = Atmega("atmega2560", 256 << 10, 0x200, 0xFEFF, 3)
ATMEGA328P = Atmega("atmega328p", 32 << 10, 0x100, 0x8FF, 2)


@cache
def _library() -> ctypes.CDLL:
    SIMAVR.require()
    library, chip = load_helper("avr/simulator.c", "-Wl,--no-as-needed", "-lsimavr"), ctypes.c_void_p
    byte, half, word, long = ctypes.c_uint8, ctypes.c_uint16, ctypes.c_uint32, ctypes.c_uint64
    library.chip_open.argtypes, library.chip_open.restype = (ctypes.c_char_p, ctypes.c_char_p, word, half), chip
    library.chip_close.argtypes = (chip,)
    library.chip_run.argtypes = (chip, word, word, half, ctypes.POINTER(half), long)
    for name, kind in (("data", byte), ("flash", byte), ("flags", byte), ("pc", word), ("cycles", long)):
        function = getattr(library, f"chip_{name}")
        function.argtypes, function.restype = (chip,), ctypes.POINTER(kind)
    return library


def read_image(path: Path) -> tuple[bytes, dict[str, int]]:
    """What is in flash, and the symbols."""
    flash = bytearray()
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        for segment in sorted(elf.iter_segments("PT_LOAD"), key=lambda segment: segment["p_paddr"]):
            if segment["p_filesz"] and segment["p_paddr"] < DATA_SPACE:
                flash += bytes(segment["p_paddr"] - len(flash)) + segment.data()
        symbols = {each.name: each["st_value"] for each in elf.get_section_by_name(".symtab").iter_symbols()}
    return bytes(flash), symbols


class Simulator:
    """`data` starts with the 32 registers. `flags` has a byte for each bit of SREG. `pc` counts bytes."""

    def __init__(self, chip: Atmega, flash: bytes) -> None:
        if len(flash) > chip.flash_bytes:  # the linker may allow it, and simavr would abort this process
            raise CheckError(f"the image takes {len(flash):,} B of flash, and an {chip.name} has {chip.flash_bytes:,}")
        library = self._library = _library()
        self._chip = library.chip_open(chip.name.encode(), flash, len(flash), chip.ram_end)
        if not self._chip:
            raise CheckError(f"this simavr has no {chip.name}")
        self.data, self.flags = library.chip_data(self._chip), library.chip_flags(self._chip)
        self.flash = library.chip_flash(self._chip)
        self._pc, self._cycles = library.chip_pc(self._chip), library.chip_cycles(self._chip)
        self.lowest = ctypes.c_uint16(chip.ram_end)  # that the stack pointer has been

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._library.chip_close(self._chip)

    @property
    def pc(self) -> int:
        return int(self._pc[0])

    @pc.setter
    def pc(self, address: int) -> None:
        self._pc[0] = address

    @property
    def cycles(self) -> int:
        return int(self._cycles[0])

    @property
    def stack_pointer(self) -> int:
        return int.from_bytes(self.read(_STACK_POINTER, 2), "little")

    @stack_pointer.setter
    def stack_pointer(self, address: int) -> None:
        self.write(_STACK_POINTER, address.to_bytes(2, "little"))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.data[address : address + size])

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(ctypes.addressof(self.data.contents) + address, data, len(data))

    def run(self, first: int, last: int, stack_limit: int = 0) -> None:
        """Until an instruction from `first` to `last` is next."""
        if fault := self._library.chip_run(self._chip, first, last, stack_limit, self.lowest, _MOST_CYCLES):
            raise CheckError(f"{_FAULTS[fault]}, at {self.pc:#x}")
