"""The ARM cores as targets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ecgen.errors import InputError
from ecgen.ir.formula import Formula, Fused
from ecgen.model.cores import CORES
from ecgen.model.cores.arm import ArmCore
from ecgen.targets.arm import threaded
from ecgen.targets.arm.code import ArmCode
from ecgen.targets.arm.finish.lines import Line
from ecgen.targets.arm.finish.passes import finish
from ecgen.targets.arm.guards import FAMILY, guards
from ecgen.targets.arm.isa import isa_of
from ecgen.targets.arm.lower.methods import ArmMethods
from ecgen.targets.arm.lower.sha2 import NarrowHashWords, WideHashWords
from ecgen.targets.base import Compiled, Guard, Request, Toolchain
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import Listing
from ecgen.targets.loadstore.machine import Bursts
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.search import Change, Result, Traits
from ecgen.targets.loadstore.target import Function, LoadStoreTarget

_OPTION_FLAGS = {
    ("reserve_r9", "yes"): "-ffixed-r9",
    ("addressing", "pic"): "-fPIC",
    ("addressing", "execute_only"): "-mpure-code",
}


def _core(name: str) -> ArmCore:
    core = CORES[name]
    assert isinstance(core, ArmCore)
    return core


def toolchain(name: str, options: Mapping[str, str]) -> Toolchain:
    """An option that is left out has its default."""
    chip = _core(name).chip
    for_options = tuple(flag for (key, value), flag in _OPTION_FLAGS.items() if options.get(key) == value)
    return Toolchain(chip.gcc, chip.ar, (*chip.flags, *for_options), option_flags=for_options)


class ArmTarget(LoadStoreTarget):
    family = FAMILY
    template = "targets/arm/functions.S.j2"
    runtime_stack_bytes = 88
    frame_stack_bytes = 16
    wrapper_stack_bytes = 40

    def __init__(self, request: Request) -> None:
        options = request.options
        isa = isa_of(_core(request.name), options["addressing"])
        if isa.addressing == "execute_only" and isa.encoding == "arm":
            raise InputError(
                f"{options.changed['addressing'].origin}: addressing=execute_only is for the Cortex-M targets; "
                f"compilers keep data in the code of {request.name}"
            )
        if options.looped:  # loads that overlap in the pipeline are quicker, but one LDM is shorter
            isa = replace(isa, load_bursts=Bursts.CONSECUTIVE)
        self.isa = isa.without(9) if options["reserve_r9"] == "yes" else isa
        self.hash_words = NarrowHashWords if isa.narrow else WideHashWords
        super().__init__(request, self.isa, Plan(options.looped, early_stores=isa.narrow))
        self.toolchain = toolchain(self.name, options.values)
        self.dividend_words = int(isa.core.has_divide)
        self.splits_by_differences = isa.multiplies_halves(options.constant_time)
        self.unroll_limit = 1024 if isa.has_umaal else 512

    def begin(self, private: bool) -> ArmMethods:
        return ArmMethods(ArmCode(self.isa, constant_time=self.options.constant_time, private=private))

    def finish(self, code: Code, plan: Plan) -> Listing:
        return finish(code, plan, self.isa)

    def changes(self, traits: Traits) -> Iterator[Change]:
        isa = self.isa
        if traits.long_products or traits.montgomery:
            if isa.has_umaal:
                yield {"interleave": True}
                widths: tuple[int, ...] = (8, 5, 3) if traits.long_squares else (5, 3)
            else:
                widths = (3,) if isa.multiplier_leaks else (5, 3)
            yield from ({"width": width} for width in widths)
            if isa.has_umaal and traits.montgomery and not self.options.looped:
                yield {"subtract_early": True}
        yield {"early_stores": not isa.narrow}
        if not isa.narrow and (traits.shortest_conditional_subtraction or 8) < 8:
            yield {"select": True}
        if traits.is_kernel and not traits.long_products:
            yield from ({"extra_registers": extra} for extra in (2, 4))

    def fuse(self, formula: Formula) -> list[Fused]:
        if not self.options.looped:
            return super().fuse(formula)
        threads = self.options["fuse"] == "yes" and threaded.can_thread(formula, self.isa)
        return [Fused(f"{formula.name}_fused", formula, 0, None)] if threads else []

    def fused_functions(self, routines: Sequence[Fused]) -> list[Function]:
        if not self.options.looped:
            return super().fused_functions(routines)
        # A step's digit for its kernel depends on all the formulas, so only now can the lists be written.
        formulas = [routine.formula for routine in routines]
        kernels = threaded.kernels_of(formulas)
        lists = [
            replace(routine, code=Result(self._plan, threaded.steps(routine.formula, kernels, self.isa), {}))
            for routine in routines
        ]
        runner = Result(self._plan, threaded.runner(formulas, self.isa), {})
        return [Function(threaded.RUNNER, runner, threaded.RUNNER_COMMENT), *super().fused_functions(lists)]

    def guards(self, kernels: Sequence[Compiled]) -> list[Guard]:
        return guards(self.isa, self.options, [line for line in self.lines(kernels) if isinstance(line, Line)])
