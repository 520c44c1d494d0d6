"""The front end for assembly: runs a kernel from its assembled bytes, on one dispatch path."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

from ecgen_verify.claims import Buffer, Claim, Fault
from ecgen_verify.folder import Folder
from ecgen_verify.graph import Graph, Value, const
from ecgen_verify.machine import dispatch
from ecgen_verify.machine.assembly import assemble
from ecgen_verify.machine.errors import ToolFailure
from ecgen_verify.machine.execute import Run
from ecgen_verify.machine.isa import x86_features as features
from ecgen_verify.machine.lookups import Lookups
from ecgen_verify.machine.memory import Region
from ecgen_verify.machine.program import Program
from ecgen_verify.machine.targets import TARGETS
from ecgen_verify.machine.values import Values, is_unset, simplest, spread

_Words = list[list[Value]]


class MachineFrontEnd:
    """`cached` holds the values of x86-64's feature cache that take this path."""

    def __init__(self, folder: Folder, path: str = "", cached: Sequence[int] = ()) -> None:
        self.folder, self.path, self.cached = folder, path, cached
        self.target = TARGETS[folder.target]
        self.convention = self.target.convention(folder.options)
        self.assembly = assemble(folder)
        self.leak: Fault | None = None  # one that `timing=variable` allowed
        self.visited: set[str] = set()  # the functions that its runs have entered
        self._values: Values | None = None
        self._lookups: Lookups | None = None

    @property
    def claims(self) -> Sequence[Claim]:
        return (Claim.MEMORY, Claim.CONVENTION, Claim.TIMING, Claim.DEFINED)

    @property
    def helpers(self) -> list[str]:
        """The functions that its runs have entered and that are no routines, without the prefix."""
        prefix = self.convention.symbol_prefix + self.folder.symbol("")
        return sorted({name.removeprefix(prefix) for name in self.visited} - self.folder.routines.keys())

    def program(self, routine: str) -> Program:
        try:
            return self.assembly.program(self.convention.symbol_prefix + self.folder.symbol(routine))
        except ToolFailure as failure:
            raise Fault(Claim.DEFINED, str(failure)) from None

    def execute(self, graph: Graph, routine: str, arguments: Sequence[Buffer]) -> _Words:
        pending = every = list(range(self.convention.scenarios))
        words, covered = self.run(graph, routine, arguments, pending)
        others = []
        while pending := sorted(set(pending) - set(covered)):
            more, covered = self.run(graph, routine, arguments, pending)
            others.append(more)
        dispatches = f"{self.folder.prefix}_cpu_cache" in self.program(routine).image.addresses
        if dispatches and len(set(arguments)) == len(arguments):
            machines = dispatch.detected(self.program(routine), self.folder.prefix)
            for answer in [answer for answer in machines if answer in self.cached][:1]:
                others.append(self.run(graph, routine, arguments, every, machines[answer])[0])
        if any(other != words for other in others):
            raise Fault(Claim.DEFINED, "computes otherwise on its first call, or for some placements of its operands")
        return words

    def run(
        self,
        graph: Graph,
        routine: str,
        arguments: Sequence[Buffer],
        scenarios: list[int],
        first_call_on: dispatch.Machine | None = None,
    ) -> tuple[_Words, list[int]]:
        """The final words, and the scenarios that went the way of the first."""
        program = self.program(routine)
        if self._values is None or self._values.graph is not graph:
            self._values, self._lookups = Values(graph), Lookups(graph, program.isa.widest_alignment)
        variable = self.folder.options.get("timing") == "variable"
        may_index = self.folder.options.get("cache") == "no"
        run = Run(program, self._values, self._lookups if may_index or variable else None, scenarios)
        run.indexing_leaks = not may_index
        run.secret_pointers = may_index and len(self.cached) < 2
        regions = {buffer: self._place(run, buffer, number) for number, buffer in enumerate(dict.fromkeys(arguments))}
        count = self.convention.scenarios
        cached = tuple(self.cached[scenario % len(self.cached)] for scenario in range(count)) if self.cached else (0,)
        if first_call_on is not None:
            dispatch.prepare(run, self.folder.prefix, 0, [first_call_on])
        elif self.cached:
            dispatch.prepare(run, self.folder.prefix, spread(cached))
        pointers = [regions[buffer].start for buffer in arguments]
        self.convention.call(run, self.folder.symbol(routine), pointers, variant=len(regions) < len(arguments))
        self.visited |= {symbol.name for symbol in map(program.image.symbol_at, run.visited) if symbol}
        granted = dispatch.GRANTED.get(self.folder.options.get("cpu", ""), 0)
        for scenario in run.scenarios if run.needs else ():
            present = cached[scenario % len(cached)] if first_call_on is None else features.usable(first_call_on)
            dispatch.check_needs(run, present | granted)
        if leak := run.leaks.first():
            if not variable:
                raise leak
            self.leak = leak
        return [self._collect(run, regions[buffer], len(buffer.words[0])) for buffer in arguments], run.scenarios

    def _place(self, run: Run, buffer: Buffer, number: int) -> Region:
        width = len(buffer.words[0])
        size = len(buffer.words) * width // 8
        alignment = min(width // 8, 2) if self.target.isa == "68000" else width // 8
        start = self.convention.placement(number, size, alignment)
        region = run.memory.add(Region(buffer.name, self.convention.operand_space, start, size, buffer.writable))
        for place, word in enumerate(buffer.words):
            run.memory.write(region, place * width // 8, simplest(word), width)
        return region

    @staticmethod
    def _collect(run: Run, region: Region, width: int) -> list[Value]:
        words = [run.values.bits(run.memory.read(region, at, width), width) for at in range(0, region.size, width // 8)]
        for place, word in enumerate(words):
            if is_unset(word):
                detail = f"word {place} of {region.name} depends on a pointer, or on state that was never initialised"
                raise Fault(Claim.MEMORY, detail, region.writers.get(place * width // 8, ""))
        return words


def front_ends(folder: Folder, routine: str) -> list[MachineFrontEnd]:
    """One for each way through the routine that the CPU's features can choose."""
    single = MachineFrontEnd(folder)
    try:
        program = single.program(routine)
        if f"{folder.prefix}_cpu_cache" not in program.image.addresses:
            return [single]
        single.cached = features.CACHE_VALUES
        single.cached = sorted({*single.cached, *dispatch.detected(program, folder.prefix)})
        classes = _dispatch_classes(single, routine)
    except Fault:
        return [single]  # which meets the same fault, and reports it
    if len(classes) == 1:
        return [single]
    return [MachineFrontEnd(folder, features.names(reduce(and_, cached)), cached) for cached in classes]


def zeros(folder: Folder, routine: str) -> list[Buffer]:
    zero, parameters = const(0, folder.word_bits), folder.routines[routine].parameters
    return [Buffer(parameter["name"], (zero,) * int(parameter["words"]), True) for parameter in parameters]


def _dispatch_classes(probe: MachineFrontEnd, routine: str) -> list[list[int]]:
    """Found by running on zeros. Nothing rests on this: `execute` checks that a class goes one way."""
    arguments = zeros(probe.folder, routine)
    pending, classes, graph = list(range(len(probe.cached))), [], Graph()
    while pending:
        covered = probe.run(graph, routine, arguments, pending)[1]
        classes.append([probe.cached[scenario] for scenario in covered])
        pending = sorted(set(pending) - set(covered))
    return classes
