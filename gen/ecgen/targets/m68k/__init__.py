"""The plain 68000, for the GNU assembler and GCC's calling convention."""

from collections.abc import Mapping, Sequence

from ecgen.ir.routine import Kernel
from ecgen.ir.values import Table
from ecgen.targets.base import SHORT_UINT32, Compiled, Guard, Request, SourceFile, Target, Toolchain
from ecgen.targets.m68k import timing
from ecgen.targets.m68k.addressing import use_autoincrement
from ecgen.targets.m68k.allocate import allocate
from ecgen.targets.m68k.bits import SPREAD_TABLE
from ecgen.targets.m68k.comb import WINDOW_BITS
from ecgen.targets.m68k.frame import add_frame
from ecgen.targets.m68k.instructions import Symbol
from ecgen.targets.m68k.lower import SPREAD_TABLE_BYTES, lower
from ecgen.targets.m68k.printer import print_body, print_table
from ecgen.targets.m68k.widening import without_needless_clearing

# Without these GCC joins byte accesses into words at odd addresses, even under -mstrict-align.
_EVEN_ACCESSES = ("-fno-store-merging", "-fno-expensive-optimizations")
_SMALL_FRAMES = ("-fno-defer-pop", "-fno-function-cse")  # about 120 bytes of stack, for 0.1% of the time
TOOLCHAIN = Toolchain(
    "m68k-linux-gnu-gcc", "m68k-linux-gnu-ar", ("-m68000", "-ffreestanding", *_EVEN_ACCESSES, *_SMALL_FRAMES)
)
_ARGUMENT_CYCLES, _CALL_CYCLES = 16, 28  # a push; JSR, and dropping the arguments


class M68k(Target):
    runtime_stack_bytes = 136
    toolchain = TOOLCHAIN
    family = "defined(__m68k__) || defined(__mc68000__)"
    word_alignment = most_alignment = 2
    word_products = tuple(WINDOW_BITS)

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        # Longs add quicker than words, and MULU reads their halves just as well; short coefficients would waste them.
        short = request.coefficient_bits <= 16
        self.word_bits, self.dividend_words, self.unroll_limit = (16, 2, 1024) if short else (32, 0, 400)

    def compile(self, kernel: Kernel) -> Compiled:
        allocated = without_needless_clearing(allocate(lower(kernel, self.options)))
        program, stack = add_frame(kernel.name, use_autoincrement(allocated))
        spreads = any(instruction.source == Symbol(f"ecgen_{SPREAD_TABLE.name}") for instruction in program)
        return Compiled(
            kernel,
            print_body(program),
            timing.total_cycles(program) + _CALL_CYCLES + _ARGUMENT_CYCLES * len(kernel.parameters),
            sum(map(timing.length, program)),
            SPREAD_TABLE_BYTES * spreads,
            {"stack": stack},
        )

    def package(self, kernels: Sequence[Compiled]) -> list[SourceFile]:
        tables: dict[str, Table] = {table.name: table for compiled in kernels for table in compiled.kernel.tables}
        if any(compiled.table_bytes for compiled in kernels):
            tables[SPREAD_TABLE.name] = SPREAD_TABLE
        values = {"kernels": kernels, "tables": [(table, print_table(table)) for table in tables.values()]}
        names = tuple(compiled.kernel.name for compiled in kernels)
        return [SourceFile("ecgen_kernels.S", "targets/m68k/kernels.S.j2", values, names)]

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        return [
            Guard(f"!({self.family})", "this folder is for the 68000"),
            Guard("defined(__mcoldfire__)", "ColdFire lacks instructions of the 68000 that this folder uses"),
            Guard("defined(__FASTCALL__)", "this folder takes its arguments on the stack: leave out -mfastcall"),
            SHORT_UINT32,
        ]

    def stack_bytes(self, compiled: Compiled) -> int:
        stack = compiled.details["stack"]
        assert isinstance(stack, int)
        return stack

    def report(self, kernels: Sequence[Compiled]) -> Mapping[str, object]:
        return {"stack": {compiled.kernel.name: compiled.details["stack"] for compiled in kernels}}


def create(request: Request) -> Target:
    return M68k(request)
