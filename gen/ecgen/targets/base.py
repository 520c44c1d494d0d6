"""What a target supplies. Its package exports `create(request) -> Target`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ecgen.ir.routine import Kernel
from ecgen.model.option import Options


@dataclass(frozen=True)
class Request:
    name: str
    options: Options
    coefficient_bits: int  # the size of the base field's numbers, for a target that chooses its word by that
    kind: str = "prime"  # the base field's


@dataclass(frozen=True)
class Compiled:
    kernel: Kernel
    text: str  # the body, printed
    cycles: int  # a deterministic estimate for one call; `auto` compares these
    size: int  # estimated bytes of code
    table_bytes: int = 0  # tables of the target's own, beyond `kernel.tables`; they count towards `field_tables`
    details: Mapping[str, object] = field(default_factory=dict)  # whatever `Target.package` needs


@dataclass(frozen=True)
class SourceFile:
    name: str  # of assembly, in the folder; of C, as emit/layout.py knows it
    template: str
    values: Mapping[str, object]
    routines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Toolchain:
    """For the folder's Makefile and CMakeLists.txt."""

    cc: str = "cc"
    ar: str = "ar"
    machine_flags: tuple[str, ...] = ()  # what the code cannot do without
    makefile: str = "folder/Makefile.j2"
    cmake: str = "folder/CMakeLists.txt.j2"
    option_flags: tuple[str, ...] = ()  # those of `machine_flags` that make the C keep an option's promise
    standard: str = "c99"  # after -std=
    warnings: str = "-Wall -Wextra -Wpedantic -Wconversion"


@dataclass(frozen=True)
class Guard:
    """A reason for the preprocessor to stop a build: its results would be wrong. Timing is for the prover to judge."""

    condition: str
    message: str


# GCC for m68k Linux keeps int as uint32_t when -mshort halves it.
SHORT_UINT32 = Guard(
    "defined(__UINT32_MAX__) && __UINT32_MAX__ != 0xffffffff", "uint32_t does not have 32 bits here: leave out -mshort"
)


@dataclass(frozen=True)
class Room:
    """The most bytes that the machine leaves for a budget such as `tables`."""

    size: int
    why: str
    tolerated: int = 0  # a budget up to this stands even if it is above the size: a part of the library may fit too


class Target(ABC):
    word_bits: int
    toolchain: Toolchain
    family: str = ""  # the preprocessor's test for this kind of machine; there the guards stop callers' files too
    word_alignment: int = 1  # in bytes, that the routines need of their operands
    most_alignment: int = 8  # in bytes, that the C compiler gives any number
    word_products: tuple[str, ...] = ("shift_xor",)  # the methods of `Carryless`; the planner drops those that leak
    dividend_words: int = 0  # the widest x of `Remainder`; 0 without a divide instruction
    bit_matrices: bool = False  # it lowers `Linear`
    divsteps_run: int = 1  # it packs this many division steps into a run, so a batch should be whole runs
    fills_divsteps: bool = False  # it does other work of a kernel while division steps wait on each other
    joins_products: bool = False  # it may pay to hold two wide products, and reduce only their difference
    unroll_limit: int = 4096  # a field whose multiply takes more word products than this gets loops
    splits_products: bool = False  # it does Karatsuba's method itself, where a term asks for `halvings`
    splits_by_differences: bool = False  # likewise, but only where the halves are equally long at every level
    kernel_bytes: int | None = None  # `auto` avoids a method whose kernel is longer, so that an image fits
    compiles_hashes: bool = False  # it takes a `Compression`; otherwise the runtime's C serves
    short_of_code: bool = False  # the address space leaves no room for a routine that gains little
    static_frames: bool = False  # a function's variables hold their RAM for good, and are never wiped
    runtime_stack_bytes: int = 512  # what the frames of the optimised C take, between a public function and a routine
    frame_stack_bytes: int = 64  # and each further one, where a method calls deeper than the ladder or the comb

    def __init__(self, request: Request) -> None:
        self.name, self.options = request.name, request.options

    @abstractmethod
    def compile(self, kernel: Kernel) -> Compiled:
        """Also prices candidates that are then dropped, so it keeps no state. Raises UnfitError."""

    @abstractmethod
    def package(self, kernels: Sequence[Compiled]) -> list[SourceFile]:
        """The files that define each kernel as ecgen_<name>, with their tables. Raises UnfitError."""

    @abstractmethod
    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        """Against each byte order, ABI and core that the code is not right on. They make ecgen_machine.h."""

    def rooms(self, kernels: Sequence[Compiled]) -> Mapping[str, Room]:
        """By option, in an image with these kernels. Empty if the machine addresses any table that can be built."""
        return {}

    def stack_bytes(self, compiled: Compiled) -> int:
        """The most stack that a call of the kernel takes, as it is packaged."""
        return 0

    def report(self, kernels: Sequence[Compiled]) -> Mapping[str, object]:
        """Facts for the manifest's `machine` entry."""
        return {}
