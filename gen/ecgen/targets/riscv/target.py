"""RV32 as a target."""

from collections.abc import Iterator, Mapping, Sequence

from ecgen.model.cores import CORES
from ecgen.targets.base import Compiled, Guard, Request, Toolchain
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import Listing
from ecgen.targets.loadstore.lower.comparing import ComparingMethods
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.search import Change, Traits
from ecgen.targets.loadstore.sha2.words import HashWords
from ecgen.targets.loadstore.target import LoadStoreTarget
from ecgen.targets.riscv.code import RiscvCode
from ecgen.targets.riscv.finish import finish
from ecgen.targets.riscv.isa import Rv32

_WIDEST_STRIP = 10  # with its window, two pointers and a product's words, it nearly fills the registers


def toolchain(name: str, options: Mapping[str, str]) -> Toolchain:
    chip = CORES[name].chip
    assert chip
    return Toolchain(chip.gcc, chip.ar, chip.flags)


class RiscvTarget(LoadStoreTarget):
    family = "defined(__riscv)"
    template = "targets/riscv/functions.S.j2"
    hash_words = HashWords
    dividend_words = 1
    unroll_limit = 512
    splits_by_differences = True
    runtime_stack_bytes = 160
    frame_stack_bytes = 32
    wrapper_stack_bytes = 64

    def __init__(self, request: Request) -> None:
        super().__init__(request, Rv32(), Plan(request.options.looped, width=_WIDEST_STRIP, early_stores=True))
        self.toolchain = toolchain(self.name, self.options.values)

    def begin(self, private: bool) -> ComparingMethods:
        return ComparingMethods(RiscvCode(self.machine, private=private))

    def finish(self, code: Code, plan: Plan) -> Listing:
        return finish(code, plan)

    def changes(self, traits: Traits) -> Iterator[Change]:
        if traits.montgomery and not self.options.looped:
            yield {"subtract_early": True}
        if traits.shortest_conditional_subtraction:
            yield {"select": True}
        if traits.long_products or traits.montgomery:
            yield from ({"width": width} for width in (6, 4))  # fewer registers to save
        yield {"early_stores": False}

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        """Every access is to a whole word, which suits either byte order."""
        used = {line.op for line in self.lines(kernels)}
        found = [
            Guard("!defined(__riscv) || __riscv_xlen != 32", "this folder is for 32-bit RISC-V"),
            Guard("defined(__riscv_32e) || defined(__riscv_abi_rve)", "this folder needs 32 registers; RV32E has 16"),
        ]
        if "remu" in used:
            found.append(Guard("!defined(__riscv_div)", "this folder needs REMU, of the M extension"))
        if used & {"mul", "mulhu"}:
            found.append(Guard("!defined(__riscv_mul) && !defined(__riscv_zmmul)", "this folder needs the M extension"))
        return found
