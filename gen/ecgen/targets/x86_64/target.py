"""Chooses the paths of each kernel and fused formula."""

from collections.abc import Mapping, Sequence

from ecgen.ir.formula import Formula, Fused
from ecgen.ir.routine import Kernel
from ecgen.targets.base import Compiled, Guard, Request, SourceFile, Target, Toolchain
from ecgen.targets.shared.fusing import FUSED_HEADER, Fusing
from ecgen.targets.x86_64.divsteps import RUN
from ecgen.targets.x86_64.files import TEMPLATES, Function, assembly_file, feature_names
from ecgen.targets.x86_64.fuse import can_fuse, fuse
from ecgen.targets.x86_64.listing import Listing
from ecgen.targets.x86_64.lower import ADX, AVX2, PCLMUL, VPCLMUL, Path, lower

# A doubling and an addition of this size together still fit the decoded-instruction cache of a recent core.
_MOST_FUSED_INSTRUCTIONS = 3600
_TYPICAL_PRODUCTS = 11
_MOST_PAIRED_WORDS = 6  # a longer product keeps the multiplier busy by itself
_FUSED_SHARE, _PAIRED_SHARE = 0.85, 0.55  # of the time that the same calls take, as measured on Zen 4


class X86Target(Target, Fusing):
    word_bits = 64
    toolchain = Toolchain()
    word_products = ("native", "shift_xor")
    family = "defined(__x86_64__) || defined(_M_X64)"
    dividend_words = 2
    bit_matrices = True
    unroll_limit = 1024
    divsteps_run = RUN
    fills_divsteps = True
    joins_products = True

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._binary, self._cpu = request.kind == "binary", self.options["cpu"]
        self._fuses = self.options["fuse"] == "yes" and not self.options.looped
        # The feature sets to serve, best first. Each costs code, so a small build has no AVX path.
        self._levels = {
            "auto": (ADX | PCLMUL, 0) if self.options.looped else (ADX | PCLMUL | AVX2, ADX | PCLMUL, 0),
            "broadwell": (ADX | PCLMUL | AVX2,),
            "baseline": (0,),
        }[self._cpu]

    def compile(self, kernel: Kernel) -> Compiled:
        """Only the best path: the others wait until the kernel is chosen."""
        path = self._lower(kernel, self._levels[0])
        size = path.listing.size * (len(self._levels) if path.needs & AVX2 else 2 if path.needs else 1)
        return Compiled(kernel, "\n".join(path.listing.framed()), path.cycles, size, details={"path": path})

    def package(self, kernels: Sequence[Compiled]) -> list[SourceFile]:
        return [self._file(kernels, [])]

    def _file(self, kernels: Sequence[Compiled], fused: Sequence[Function]) -> SourceFile:
        return assembly_file([*map(self._function, kernels), *fused], detect=self._cpu != "baseline")

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        return [Guard(f"!({self.family})", "this folder is for x86-64; the target c runs anywhere")]

    def report(self, kernels: Sequence[Compiled]) -> Mapping[str, object]:
        return {"cpu": self._cpu}

    def fuse(self, formula: Formula) -> list[Fused]:
        if not self._fuses:
            return []
        kernels = {call.kernel.name: call.kernel for call in formula.calls}
        paths = {name: self._lower(kernel, self._levels[0]) for name, kernel in kernels.items()}
        length = sum(paths[call.kernel.name].listing.instructions for call in formula.calls)
        if length // (1 + formula.is_twice) > _MOST_FUSED_INSTRUCTIONS or not can_fuse(list(paths.values())):
            return []
        needs = 0
        for path in paths.values():
            needs |= path.needs
        variants = [needs | VPCLMUL, needs] if needs & AVX2 and self._cpu == "auto" else [needs]
        if formula.is_twice:  # without two halves, the routines of the single formula are as good
            variants = [features for features in variants if features & VPCLMUL]
        return [
            Fused(
                "_".join([formula.name, *(feature_names(features)[-1:] or ["fused"])]),
                formula,
                features,
                fuse(formula, paths, vex=bool(features & AVX2), paired=bool(features & VPCLMUL)),
            )
            for features in variants
        ]

    def fused_cycles(self, kernel: Kernel, product: Kernel) -> int | None:
        path, largest = (self._lower(each, self._levels[0]) for each in (kernel, product))
        if not self._fuses or _TYPICAL_PRODUCTS * largest.listing.instructions > _MOST_FUSED_INSTRUCTIONS:
            return None
        if not can_fuse([path, largest]):
            return None
        return round(path.cycles * (_PAIRED_SHARE if largest.needs & AVX2 and self._cpu == "auto" else _FUSED_SHARE))

    def pairs_formulas(self, product: Kernel) -> bool:
        in_halves = self._cpu == "auto" and bool(self._lower(product, self._levels[0]).needs & AVX2)
        fits = product.parameters[0].words <= _MOST_PAIRED_WORDS
        return in_halves and fits and self.fused_cycles(product, product) is not None

    def package_fused(self, kernels: Sequence[Compiled], routines: Sequence[Fused]) -> list[SourceFile]:
        functions = []
        for routine in routines:
            assert isinstance(routine.code, Listing)
            contract: tuple[str, ...] = (f"The calls of ecgen_{routine.formula.name}, inlined.",)
            if routine.needs & VPCLMUL:
                contract += ("A comment marks where a call begins. Where it names two, one runs in each half.",)
            functions.append(
                Function(routine.name, contract, (routine.formula.state,), [(routine.needs, routine.code)])
            )
        header = {"routines": routines, "checked": self._cpu == "auto"}
        return [
            SourceFile(FUSED_HEADER, f"{TEMPLATES}/fused.h.j2", header),
            self._file(kernels, functions),
        ]

    def _lower(self, kernel: Kernel, features: int) -> Path:
        polynomial = self._binary and any(buffer.type.startswith("fe") for buffer in kernel.parameters)
        return lower(kernel, features, polynomial)

    def _function(self, compiled: Compiled) -> Function:
        kernel, best = compiled.kernel, compiled.details["path"]
        assert isinstance(best, Path)
        paths = [best]
        for features in self._levels[1:]:
            if paths[-1].needs & ~features:
                paths.append(self._lower(kernel, features))
        listings = [(path.needs, path.listing) for path in paths]
        return Function(kernel.name, kernel.contract, kernel.parameters, listings, kernel.tables)
