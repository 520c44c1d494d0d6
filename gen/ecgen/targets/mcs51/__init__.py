"""The 8051, for SDCC's large model. SDCC links whole modules, so each routine and each table has a file of its own."""

from collections.abc import Mapping, Sequence
from functools import cache

from ecgen.errors import UnfitError
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Table
from ecgen.targets.base import Compiled, Guard, Request, Room, SourceFile, Target, Toolchain
from ecgen.targets.mcs51.allocate import Limits
from ecgen.targets.mcs51.assemble import SYMBOLS, Assembly, assemble
from ecgen.targets.mcs51.buffers import parameter_symbols
from ecgen.targets.mcs51.carryless import WINDOWS
from ecgen.targets.mcs51.lookups import table_bytes, table_symbol
from ecgen.targets.mcs51.lower import lower
from ecgen.targets.mcs51.room import ADDRESS_SPACE, rooms

# The cycles that a byte of code is worth. At a half, chains of additions are unrolled and long products are not.
_BYTE_PRICE, _RARE_BYTE_PRICE, _LOOPED_BYTE_PRICE = 0.5, 3.0, 20.0
_STRAIGHT_BYTE_PRICE = 0.05  # at which a short product is unrolled too
_MOST_GROWTH = 1.2
_BULKY_BYTES = 2500
# The handshake's C leaves about 20 KB for the kernels: so much for a product, and a share of that for each other.
_PRODUCT_BYTES = 12_500
# These have many more kernels, all long; and an Edwards curve's handshake links a second hash.
_LONG_PRIME_BITS, _LONG_PRIME_PRODUCT_BYTES = 249, 7_000
_SHARES = {"mul": 1, "mul_wide": 1, "sqr": 3, "reduce": 3, "divsteps_de": 3, "divsteps_fg": 3}
_OTHER_SHARE = 8
_HOPELESS = 1.5  # times its room: a second try would not get there
_INDIRECT, _INDIRECT_BESIDE_HANDSHAKE = 66, 17
_CALL_CYCLES, _ARGUMENT_CYCLES = 2, 4
_AREAS = {"indirect": "ISEG    (DATA)", "external": "XSEG    (XDATA)"}


def _assembly(compiled: Compiled) -> Assembly:
    assembly = compiled.details["assembly"]
    assert isinstance(assembly, Assembly)
    return assembly


def _direct_bytes(compiled: Compiled) -> int:
    assembly = _assembly(compiled)
    return 2 * len(parameter_symbols(compiled.kernel)) + assembly.direct + assembly.spare


def _tables(kernels: Sequence[Compiled]) -> list[Table]:
    return list({table.name: table for compiled in kernels for table in compiled.kernel.tables}.values())


def _table_bytes(kernels: Sequence[Compiled]) -> int:
    return sum(len(table_bytes(table)) for table in _tables(kernels))


def _shared_scratch(kernels: Sequence[Compiled]) -> dict[str, int]:
    return {space: max((getattr(_assembly(compiled), space) for compiled in kernels), default=0) for space in _AREAS}


def _rows(data: bytes) -> list[str]:
    return [", ".join(f"0x{byte:02x}" for byte in data[start : start + 16]) for start in range(0, len(data), 16)]


def _routine_file(compiled: Compiled) -> SourceFile:
    kernel, assembly = compiled.kernel, _assembly(compiled)
    values = {
        "kernel": kernel,
        "assembly": assembly,
        "arguments": parameter_symbols(kernel),
        "imports": [
            *map(table_symbol, kernel.tables),
            *(SYMBOLS[space] for space in _AREAS if getattr(assembly, space)),
        ],
        "constants": {label: _rows(data) for label, data in assembly.constants.items()},
    }
    return SourceFile(f"ecgen_{kernel.name}.asm", "targets/mcs51/routine.asm.j2", values, (kernel.name,))


class Mcs51(Target):
    word_bits = 8
    family = "defined(__SDCC)"
    most_alignment = 1
    short_of_code = True
    static_frames = True
    word_products = tuple(WINDOWS)
    toolchain = Toolchain(
        "sdcc", "sdar", ("-mmcs51", "--model-large"), "targets/mcs51/Makefile.j2", "targets/mcs51/CMakeLists.txt.j2"
    )

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        # Long products get their loops here, so only a field of many coefficients or over 80 bytes needs the
        # planner's. Where a coefficient has several bytes those cost next to no time.
        self.unroll_limit = 1600 if request.coefficient_bits <= 8 else 400 if request.kind == "extension" else 80**2
        indirect = _INDIRECT_BESIDE_HANDSHAKE if "handshake" in self.options.parts else _INDIRECT
        if self.options["indirect_ram"] != "auto":
            indirect = self.options.number("indirect_ram")
        is_long = request.kind == "prime" and request.coefficient_bits >= _LONG_PRIME_BITS
        room = _LONG_PRIME_PRODUCT_BYTES if is_long else _PRODUCT_BYTES
        self.kernel_bytes: int = room * (1 if "handshake" in self.options.parts else 2)
        self._limits = Limits(self.options.number("direct_ram"), indirect)

    def compile(self, kernel: Kernel) -> Compiled:
        price = _LOOPED_BYTE_PRICE if kernel.looped else _RARE_BYTE_PRICE if kernel.rare else _BYTE_PRICE

        @cache
        def assembled_at(byte_price: float) -> Assembly:
            return assemble(lower(kernel, byte_price), self._limits)

        assembly = assembled_at(price)
        # Lowering cannot see what will spill to XRAM, where straight-line code is several times as long.
        if price == _BYTE_PRICE and assembly.external and assembly.size > _BULKY_BYTES:
            assembly = min(assembly, assembled_at(_RARE_BYTE_PRICE), key=lambda each: each.cycles + each.size)
        room = self.kernel_bytes // _SHARES.get(kernel.name.partition("_")[2], _OTHER_SHARE)
        if price == _BYTE_PRICE and assembly.external and assembly.size <= _BULKY_BYTES and "batches" in kernel.facts:
            # A kernel of the division steps runs once a batch. Loops need whole rows in RAM; columns need far less.
            straight = assembled_at(_STRAIGHT_BYTE_PRICE)
            if straight.cycles < assembly.cycles and straight.size <= min(room, _MOST_GROWTH * assembly.size):
                assembly = straight
        for higher in (_RARE_BYTE_PRICE, _LOOPED_BYTE_PRICE):
            if assembly.size > room and higher > price:
                assembly = min(assembly, assembled_at(higher), key=lambda each: each.size)
                if assembly.size > _HOPELESS * room:
                    break
        cycles = assembly.cycles + _CALL_CYCLES + _ARGUMENT_CYCLES * len(kernel.parameters)
        return Compiled(kernel, assembly.text, cycles, assembly.size, details={"assembly": assembly})

    def package(self, kernels: Sequence[Compiled]) -> list[SourceFile]:
        self._check_fit(kernels)
        files = [_routine_file(compiled) for compiled in kernels]
        for table in _tables(kernels):
            values = {"table": table, "symbol": table_symbol(table), "rows": _rows(table_bytes(table))}
            files.append(SourceFile(f"ecgen_{table.name}.asm", "targets/mcs51/table.asm.j2", values))
        for space, size in _shared_scratch(kernels).items():
            if size:
                values = {"symbol": SYMBOLS[space], "area": _AREAS[space], "size": size}
                files.append(SourceFile(f"ecgen_{space}_scratch.asm", "targets/mcs51/scratch.asm.j2", values))
        return files

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        other_conventions = {
            "--stack-auto": "defined(__SDCC_STACK_AUTO)",
            "--parms-in-bank1": "defined(__SDCC_PARMS_IN_BANK1) || defined(SDCC_PARMS_IN_BANK1)",
            "--all-callee-saves": "defined(__SDCC_ALL_CALLEE_SAVES)",
        }
        return [
            Guard(
                "!defined(__SDCC_mcs51) || !defined(__SDCC_MODEL_LARGE)", "this folder needs sdcc -mmcs51 --model-large"
            ),
            *(
                Guard(condition, f"this folder follows the default calling convention: leave out {flag}")
                for flag, condition in other_conventions.items()
            ),
        ]

    def rooms(self, kernels: Sequence[Compiled]) -> Mapping[str, Room]:
        return rooms(self.options, sum(compiled.size for compiled in kernels), _table_bytes(kernels))

    def report(self, kernels: Sequence[Compiled]) -> Mapping[str, object]:
        scratch = _shared_scratch(kernels)
        return {
            "direct_ram": max(map(_direct_bytes, kernels), default=0),
            "indirect_ram": scratch["indirect"],
            "xram": scratch["external"],
            "code": sum(compiled.size for compiled in kernels),
            "tables": _table_bytes(kernels),
            "kernels": {c.kernel.name: {"code": c.size, "cycles": _assembly(c).cycles} for c in kernels},
        }

    def _check_fit(self, kernels: Sequence[Compiled]) -> None:
        """An image links only what it calls, so just one routine with its tables has to fit for certain."""
        for compiled in kernels:
            tables, xram = _table_bytes([compiled]), _assembly(compiled).external
            if compiled.size + tables > ADDRESS_SPACE or xram > ADDRESS_SPACE:
                raise UnfitError(
                    f"{compiled.kernel.name} needs {compiled.size} bytes of code, {tables} of tables "
                    f"and {xram} of XRAM; the 8051 addresses {ADDRESS_SPACE} of code and as much XRAM. "
                    "Try variant=looped or a smaller field_tables"
                )


def create(request: Request) -> Target:
    return Mcs51(request)
