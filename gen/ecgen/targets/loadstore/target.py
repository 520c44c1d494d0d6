"""Prices kernels, and packages the chosen ones and the fused formulas."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ecgen.ir import ops
from ecgen.ir.compression import Compression
from ecgen.ir.formula import Formula, Fused
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Span
from ecgen.targets.base import Compiled, Request, SourceFile, Target
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import BaseLine, Listing
from ecgen.targets.loadstore.finish.select import OutOfReachError
from ecgen.targets.loadstore.lower import formula as formulas
from ecgen.targets.loadstore.lower.kernel import lower
from ecgen.targets.loadstore.lower.methods import Methods
from ecgen.targets.loadstore.machine import Machine
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.search import Change, Job, Lower, Result, Traits
from ecgen.targets.loadstore.sha2.rounds import lower_compression
from ecgen.targets.loadstore.sha2.words import HashWords
from ecgen.targets.loadstore.words import Callee
from ecgen.targets.shared.fusing import FUSED_HEADER, Fusing

_MOST_FUSED_WORDS = 12  # in an element; beyond, calls cost too little to be worth the bytes


@dataclass(frozen=True)
class Function:
    name: str
    result: Result
    comment: tuple[str, ...]
    kernel: Kernel | None = None  # whose contract and signature it has


def _multiplies(kernel: Kernel) -> bool:
    def is_product(term: ops.Term) -> bool:
        """One word times a constant is no more than a sum may need."""
        return term.y is not None and (isinstance(term.y, Span) or term.x.words > 1)

    return any(
        isinstance(op, ops.Carryless | ops.Spread | ops.Montgomery)
        or (isinstance(op, ops.Sum) and any(map(is_product, op.terms)))
        for op in ops.flatten(kernel.ops)
    )


class LoadStoreTarget(Target, Fusing):
    word_products: tuple[str, ...] = ("shift_xor", "table3", "table4")
    template: str  # which extends targets/loadstore/functions.S.j2
    wrapper_stack_bytes: int  # of the public routine around a private one: every saved register, and an address
    hash_words: type[HashWords] | None = None  # if it generates SHA-2's rounds

    def __init__(self, request: Request, machine: Machine, usual_plan: Plan) -> None:
        super().__init__(request)
        self.machine, self._plan = machine, usual_plan
        self.word_bits, self.word_alignment = machine.word_bits, machine.word_bits // 8
        self.compiles_hashes = self.hash_words is not None and not self.options.looped  # the C is smaller
        wants_fusing = self.options.values.get("fuse") == "yes"
        self._fuses = wants_fusing and not self.options.looped and self.options.parts != {"field"}
        # Only caches. They go by a kernel's id, and keep the kernel alive.
        self._attempted: dict[int, tuple[Kernel, Result]] = {}
        self._searched: dict[int, tuple[Kernel, Result]] = {}

    @abstractmethod
    def begin(self, private: bool) -> Methods:
        """For a new routine."""

    @abstractmethod
    def finish(self, code: Code, plan: Plan) -> Listing: ...

    @abstractmethod
    def changes(self, traits: Traits) -> Iterable[Change]:
        """What is worth trying on the best plan so far, the likeliest gain first."""

    def compile(self, kernel: Kernel) -> Compiled:
        """Under the usual plan, which is near enough for a price. Only what ships is worth a search."""
        result = self._priced(kernel)
        return Compiled(kernel, "", result.listing.cycles, result.listing.size)

    def package(self, kernels: Sequence[Compiled]) -> list[SourceFile]:
        return [self._file(kernels, [])]

    def _functions(self, kernels: Sequence[Compiled]) -> list[Function]:
        functions = []
        for compiled in kernels:
            kernel, result = compiled.kernel, self._best(compiled.kernel)
            if self._is_called_privately(kernel):
                callee = self._callee(kernel)
                functions.append(Function(callee.symbol, result, self._private_contract(kernel, callee)))
                result = self._job(partial(formulas.lower_wrapper, kernel, callee)).attempt(self._plan)
            functions.append(Function(kernel.name, result, (), kernel))
        return functions

    def lines(self, kernels: Sequence[Compiled]) -> list[BaseLine]:
        """Those of all the kernels, so that `guards` refuses a folder only for what it really does."""
        return [line for compiled in kernels for line in self._best(compiled.kernel).listing.lines]

    def stack_bytes(self, compiled: Compiled) -> int:
        wrapper = self.wrapper_stack_bytes if self._is_called_privately(compiled.kernel) else 0
        return self._best(compiled.kernel).listing.stack_bytes + wrapper

    def fuse(self, formula: Formula) -> list[Fused]:
        kernels = {call.kernel.name: call.kernel for call in formula.calls}
        called = {name for name, kernel in kernels.items() if self._is_called_privately(kernel)}
        inlined = {name: kernel for name, kernel in kernels.items() if name not in called}
        if not called or not all(map(formulas.is_straight, inlined.values())):
            return []
        plans = {name: self._best(kernel).plan for name, kernel in inlined.items()}
        callees = {name: self._callee(kernels[name]) for name in called}
        job = self._job(partial(formulas.lower_formula, formula, plans, callees))
        try:
            result = job.improve(job.attempt(self._plan), self.changes(Traits()))
        except OutOfReachError:
            return []  # the callees' results leave no register for far addresses, so the formula stays in C
        return [Fused(f"{formula.name}_fused", formula, 0, result)]

    def fused_cycles(self, kernel: Kernel, product: Kernel) -> int | None:
        if not self._is_called_privately(product):
            return None
        listing = self._priced(kernel).listing
        return listing.cycles - listing.saving_cycles

    def package_fused(self, kernels: Sequence[Compiled], routines: Sequence[Fused]) -> list[SourceFile]:
        return [
            SourceFile(FUSED_HEADER, "targets/loadstore/fused.h.j2", {"routines": routines}),
            self._file(kernels, self.fused_functions(routines)),
        ]

    def fused_functions(self, routines: Sequence[Fused]) -> list[Function]:
        functions, first = [], self.machine.register_name(0)
        for routine in routines:
            assert isinstance(routine.code, Result)
            comment = f"Leaves in the state, which {first} points to, the words that ecgen_{routine.formula.name} does."
            functions.append(Function(routine.name, routine.code, (comment,)))
        return functions

    def _job(self, lower: Lower, *, private: bool = False) -> Job:
        return Job(partial(self.begin, private), lower, self.finish)

    def _is_called_privately(self, kernel: Kernel) -> bool:
        on_elements = all(buffer.type == "fe" and buffer.words <= _MOST_FUSED_WORDS for buffer in kernel.parameters)
        return self._fuses and on_elements and _multiplies(kernel)

    def _priced(self, kernel: Kernel) -> Result:
        if id(kernel) not in self._attempted:
            lowering: Lower = partial(lower, kernel)
            if isinstance(kernel, Compression) and self.hash_words:
                lowering = partial(lower_compression, kernel, self.hash_words)
            self._attempted[id(kernel)] = kernel, self._job(lowering).attempt(self._plan)
        return self._attempted[id(kernel)][1]

    def _best(self, kernel: Kernel) -> Result:
        if isinstance(kernel, Compression):  # no change of plan bears on it
            return self._priced(kernel)
        if id(kernel) not in self._searched:
            private = self._is_called_privately(kernel)
            job = self._job(partial(formulas.lower_private if private else lower, kernel), private=private)
            first = job.attempt(self._plan) if private else self._priced(kernel)
            self._searched[id(kernel)] = kernel, job.improve(first, self.changes(Traits.of(kernel)))
        return self._searched[id(kernel)][1]

    def _callee(self, kernel: Kernel) -> Callee:
        machine, listing = self.machine, self._best(kernel).listing
        arguments = tuple(range(bool(listing.results), len(kernel.parameters)))
        written = {register for line in listing.lines for register in line.writes}
        clobbers = written.intersection(machine.registers + machine.parking) | {machine.link_register}
        return Callee(f"{kernel.name}_private", arguments, listing.results, tuple(sorted(clobbers)), listing.cycles)

    def _file(self, kernels: Sequence[Compiled], fused: Sequence[Function]) -> SourceFile:
        functions = [*self._functions(kernels), *fused]
        data = {symbol: table for function in functions for symbol, table in function.result.data.items()}
        tables = [data[symbol] for symbol in sorted(data)]
        values = {"machine": self.machine, "fused": bool(fused), "functions": functions, "tables": tables}
        routines = tuple(compiled.kernel.name for compiled in kernels)
        return SourceFile("ecgen_kernels.S", self.template, values, routines)

    def _private_contract(self, kernel: Kernel, callee: Callee) -> tuple[str, ...]:
        name = self.machine.register_name
        pointers = ", ".join(f"{name(r)} points to {kernel.parameters[r].name}" for r in callee.arguments)
        registers = ", ".join(map(name, callee.results))
        returned = (f"The result is left in {registers}, lowest word first.",) if registers else ()
        return (f"Private: the work of ecgen_{kernel.name}, with no register saved. {pointers}.", *returned)
