"""An ATmega2560 in simavr."""

import re
from pathlib import Path

from ecgen.errors import CheckError, UnfitError
from ecgen.lab.boards.base import Image, Stretch
from ecgen.lab.boards.helpers import HOST_CC
from ecgen.lab.boards.process import ProcessBoard
from ecgen.lab.boards.simavr import ATMEGA2560, DATA_SPACE, SIMAVR, Atmega, Simulator, read_image
from ecgen.lab.folder import Folder
from ecgen.lab.tools import Tool
from ecgen.resources import data_folder
from ecgen.targets.avr.target import KEEP_SPACES_APART, TOOLCHAIN

_GCC = Tool(TOOLCHAIN.cc, "apt-get install gcc-avr avr-libc")
_ARGUMENT = 24  # the register of a byte that is passed or returned


class AvrBoard(ProcessBoard):
    tools = (_GCC, SIMAVR, HOST_CC)
    method = "counted by simavr"
    clock_hz = 16_000_000
    ar, standard = TOOLCHAIN.ar, TOOLCHAIN.standard
    start_up = data_folder("templates") / "boards/avr/services.S"

    def __init__(self, chip: Atmega = ATMEGA2560) -> None:
        self.chip = chip
        flags = (KEEP_SPACES_APART, "-ffreestanding", "-ffunction-sections", "-fdata-sections")
        self.compile_command = (TOOLCHAIN.cc, f"-mmcu={chip.name}", f"-std={self.standard}", *flags)
        ram = f"__DATA_REGION_LENGTH__={chip.ram_end + 1 - chip.ram_start}"
        self.link_flags = (f"-Wl,--defsym=__stack={chip.ram_end},--defsym={ram}",)

    def link(self, folder: Folder, library: Path, main: Path) -> Image:
        try:
            path = super().link(folder, library, main).path
        except CheckError as error:
            if problem := re.search(r"region .* overflowed.*|.*is not within region.*", str(error)):
                advice = "Try fewer parts, smaller tables or variant=looped"
                raise UnfitError(f"the image does not fit an {self.chip.name}: {problem[0]}. {advice}") from None
            raise
        flash, symbols = read_image(path)
        # The linker puts constants between the vectors and the code. The first values of variables count too.
        constants = symbols["__ctors_start"] - symbols["__trampolines_end"] + len(flash) - symbols["_etext"]
        return Image(path, len(flash) - constants, constants, symbols["_end"] - DATA_SPACE - self.chip.ram_start)

    def run(self, image: Image, request: bytes) -> bytes:
        return self.measure(image, request)[0]

    def measure(self, image: Image, request: bytes) -> tuple[bytes, list[Stretch]]:
        flash, symbols = read_image(image.path)
        services = {symbols[f"lab_{name}"]: name for name in ("read", "write", "start", "stop", "halt")}
        unread, reply, stretches = iter(request), bytearray(), []
        started = top = 0
        with Simulator(self.chip, flash) as chip:
            while True:
                chip.run(min(services), max(services), stack_limit=symbols["_end"] - DATA_SPACE - 1)
                match services[chip.pc]:
                    case "read":
                        if (byte := next(unread, None)) is None:
                            raise CheckError("the image read past the end of its request")
                        chip.data[_ARGUMENT] = byte
                    case "write":
                        reply.append(chip.data[_ARGUMENT])
                    case "start":
                        started, top = chip.cycles, chip.stack_pointer + self.chip.return_bytes
                        chip.lowest.value = chip.stack_pointer
                    case "stop":
                        stretches.append(Stretch(chip.cycles - started, top - chip.lowest.value))
                    case _:
                        return bytes(reply), stretches


def create(_target: str) -> AvrBoard:
    return AvrBoard()
