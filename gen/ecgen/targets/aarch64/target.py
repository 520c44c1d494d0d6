"""AArch64 as a target."""

from collections.abc import Iterator, Mapping, Sequence

from ecgen.targets.aarch64.code import Aarch64Code
from ecgen.targets.aarch64.finish import finish
from ecgen.targets.aarch64.isa import A64, LOAD_HALF
from ecgen.targets.aarch64.methods import Aarch64Methods
from ecgen.targets.aarch64.sha2 import Aarch64HashWords
from ecgen.targets.base import Compiled, Guard, Request, Toolchain
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import Listing
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.search import Change, Traits
from ecgen.targets.loadstore.target import LoadStoreTarget

_WIDEST_STRIP = 6  # with its window and both words of each product, it nearly fills the registers


def toolchain(name: str, options: Mapping[str, str]) -> Toolchain:
    return Toolchain("aarch64-linux-gnu-gcc", "aarch64-linux-gnu-ar")


class Aarch64Target(LoadStoreTarget):
    family = "defined(__aarch64__)"
    template = "targets/aarch64/functions.S.j2"
    hash_words = Aarch64HashWords
    dividend_words = 1
    unroll_limit = 512
    splits_by_differences = True
    wrapper_stack_bytes = 112

    def __init__(self, request: Request) -> None:
        options = request.options
        super().__init__(request, A64(), Plan(options.looped, width=_WIDEST_STRIP, select=True))
        self.toolchain = toolchain(self.name, options.values)
        # PMULL is optional in ARMv8, so asking for another word product keeps it out of the squares too.
        self._has_pmull = options["word_product"] in ("auto", "native")
        self.word_products = ("native", *self.word_products)

    def begin(self, private: bool) -> Aarch64Methods:
        return Aarch64Methods(Aarch64Code(self.machine, private=private), has_pmull=self._has_pmull)

    def finish(self, code: Code, plan: Plan) -> Listing:
        return finish(code, plan)

    def changes(self, traits: Traits) -> Iterator[Change]:
        if traits.long_products or traits.montgomery:
            yield from ({"width": width} for width in (4, 3))
        if (traits.shortest_conditional_subtraction or 0) > _WIDEST_STRIP:
            yield {"select": False}
        if traits.is_kernel:
            yield {"extra_registers": 2}
        yield {"early_stores": True}

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        found = [
            Guard("!defined(__aarch64__) || defined(_WIN32)", "this folder is for AArch64, with ELF or Mach-O"),
            Guard("defined(__ILP32__)", "this folder needs pointers of 64 bits"),
        ]
        used = {line.op for line in self.lines(kernels)}
        if LOAD_HALF in used:  # every other access is to a whole word, which suits either byte order
            found.append(Guard("defined(__ARM_BIG_ENDIAN)", "this folder is little-endian: it loads halves of words"))
        if "pmull" in used:
            message = "this folder uses vector registers: rebuild with word_product=shift_xor"
            found.append(Guard("!defined(__ARM_NEON)", message))
        return found
