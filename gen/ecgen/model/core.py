"""What the generator knows about a machine, apart from its instructions.

A core is one record. The list of targets, the back end, the board, the meter and the examples all follow from it.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from ecgen.model.option import Choice, Option

# An option that several cores have.
FUSE = Option(
    "fuse",
    "whether the busiest point formulas become single routines",
    "yes",
    (
        Choice("yes", "where the field is small enough for that to pay; with variant=looped, only on a Cortex-M"),
        Choice("no", "they stay C that calls the field routines: slower, and unless variant=looped smaller"),
    ),
)


@dataclass(frozen=True)
class Family:
    """The chips that share a GNU toolchain and a QEMU."""

    name: str  # of its folders in templates/boards and runtime/examples/bootloader
    tool_prefix: str
    gcc_package: str  # Debian's
    qemu: str
    qemu_package: str
    clang_target: str


@dataclass(frozen=True)
class Chip:
    """A bare-metal machine with this core: QEMU runs its images, and Unicorn counts their cycles."""

    family: Family
    title: str
    flags: tuple[str, ...]  # that make GCC compile for it
    clock_hz: int  # a typical one
    qemu_machine: tuple[str, ...]
    unicorn_cpu: str
    cycle_model: str  # its name in the family's meter.c
    cycles_from: str = ""  # where that model comes from, unless it is the chip's own timings
    flash_start: int = 0
    ram_start: int = 0x20000000
    lab_options: tuple[str, ...] = ("-kernel", "image.elf")  # for QEMU: they load the lab's image, and make it room
    needs_alignment: bool = True
    has_bootloader: bool = True  # whether the example suits it

    @property
    def gcc(self) -> str:
        return f"{self.family.tool_prefix}gcc"

    @property
    def ar(self) -> str:
        return f"{self.family.tool_prefix}ar"


# What the lab's images may take on every chip.
FLASH_BYTES = RAM_BYTES = 4 << 20


@dataclass(frozen=True)
class Core:
    name: str
    summary: str
    timing: str  # what leaks on this core and what the code assumes, for the folder's README
    defaults: Mapping[str, str] = field(default_factory=dict)  # where they differ from an option's own
    options: tuple[Option, ...] = ()  # those that only this core has
    _: KW_ONLY
    back_end: str  # its package in ecgen.targets
    board: str = "bare"  # its module in ecgen.lab.boards; that one needs `chip`
    chip: Chip | None = None
    is_host: bool = False  # its code may run under an operating system
    x86_vectors: bool = False  # the runtime's C may use SSE2 and AVX2
    fixed_wide_product: bool = False  # the runtime's C may multiply secrets of 32 bits into 64
    multiplies_words: bool = True  # the runtime's C may multiply two words into one, and no library is called
    flash_is_apart: bool = False  # it has an address space of its own, which ordinary pointers do not reach
    compilers: tuple[str, ...] = ("__GNUC__",)  # the macros of those that may compile the runtime
