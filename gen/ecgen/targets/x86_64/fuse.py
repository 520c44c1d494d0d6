"""Inlines a formula's kernels into one routine, with values in registers between them.

Each kernel keeps its own instructions and dataflow. The prover relies on that: it checks that the fused routine builds
the very expressions that the proved kernels build when called in turn.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ecgen.ir.formula import Formula
from ecgen.ir.values import Buffer
from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.allocate import allocate
from ecgen.targets.x86_64.code import Address, Code, Fetch, Instruction, Put, Step, Virtual
from ecgen.targets.x86_64.forms import VECTOR, WIDE
from ecgen.targets.x86_64.interleave import interleave
from ecgen.targets.x86_64.listing import Listing
from ecgen.targets.x86_64.lower import ADX, Path
from ecgen.targets.x86_64.overlap import overlap
from ecgen.targets.x86_64.schedule import Group, Task, Timing, Version, in_two_halves, single_assignment

_THROUGH_MEMORY = 9  # cycles of a kernel's latency that are its loads and stores
_REACH = 150  # steps: about one product
_MOST_INTERLEAVED_WORDS = 4  # a longer product leaves no registers for another
_SIGNS = {"add": "+", "sub": "-", "mul": "*"}


@dataclass(frozen=True)
class _Held:
    virtual: Virtual
    halves: tuple[int, ...]


def can_fuse(paths: Sequence[Path]) -> bool:
    """Straight-line kernels without a frame of their own, which all move words the same way."""
    steps = [step for path in paths for step in path.steps]
    moves = [step for step in steps if isinstance(step, Fetch | Put)]
    banks = {step.result.bank if isinstance(step, Fetch) else step.source.bank for step in moves}
    straight = all(isinstance(step, Fetch | Put | Instruction | str) for step in steps)
    return straight and len(banks) == 1 and not any(step.address.buffer.scratch for step in moves)


def fuse(formula: Formula, paths: Mapping[str, Path], vex: bool, paired: bool) -> Listing:
    tasks, final = single_assignment(formula)
    timings = {
        name: Timing(path.listing.throughput - 1, path.latency - _THROUGH_MEMORY) for name, path in paths.items()
    }

    def spliced(groups: Iterable[Group]) -> list[Step]:
        splice = _Splice(formula.state, paths, paired)
        splice.fetch_inputs(tasks)
        for group in groups:
            splice.inline(group, final)
        return splice.code.live_steps()

    if not paired:
        steps = spliced((task,) for task in tasks)
        longest = max(buffer.words for call in formula.calls for buffer in call.kernel.parameters)
        if longest <= _MOST_INTERLEAVED_WORDS and any(path.needs & ADX for path in paths.values()):
            steps = interleave(steps, _REACH)
        return allocate((formula.state,), (), steps, vex)
    if formula.is_twice:  # it keeps the multiplier busy as it is
        steps = spliced(zip(tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :], strict=True))
    else:
        candidates = (overlap(spliced(groups)) for groups in in_two_halves(tasks, timings))
        steps = min(candidates, key=lambda candidate: candidate.cycles).steps
    listing = allocate((formula.state,), (), steps, vex)
    listing.add("vzeroupper", "", "vector")
    return listing


class _Splice:
    def __init__(self, state: Buffer, paths: Mapping[str, Path], paired: bool) -> None:
        self.code, self.state, self.paths, self.paired = Code(), state, paths, paired
        self._held: dict[tuple[Version, int], _Held] = {}
        self._gathered: dict[tuple[_Held | None, ...], Virtual] = {}

    def fetch_inputs(self, tasks: Sequence[Task]) -> None:
        """All before the first store, since the order of the calls may change."""
        written = {version for task in tasks for version in task.writes.values()}
        for task in tasks:
            for step in self.paths[task.call.kernel.name].steps:
                if isinstance(step, Fetch) and (version := task.reads[step.address.buffer]) not in written:
                    key = version, step.address.offset
                    if key not in self._held:
                        virtual = self.code.fetch(self._in_state(version, step.address), 0, self._bank(step.result))
                        # A whole vector loads into both halves at no cost.
                        self._held[key] = _Held(virtual, (0, 1) if step.address.words > 1 else (0,))

    def inline(self, group: Group, final: set[Version]) -> None:
        tasks = [(half, task) for half, task in enumerate(group) if task]
        self.code.note("  |  ".join(_describe(task) for _, task in tasks))
        renamed: dict[Virtual, Virtual] = {}

        def copy_of(virtual: Virtual) -> Virtual:
            if virtual.constant is None:
                return renamed[virtual]
            return self.code.constant(virtual.constant * (1 + (self.paired << 128)), self._bank(virtual))

        for step in self.paths[tasks[0][1].call.kernel.name].steps:
            match step:
                case Fetch(result, address):
                    sources = (
                        self._held[task.reads[address.buffer], address.offset] if task else None for task in group
                    )
                    renamed[result] = self._gather(tuple(sources))
                case Instruction(form, results, inputs, number):
                    renamed |= {result: Virtual(self._bank(result), 0) for result in results}
                    self.code.issue(form, tuple(map(copy_of, results)), list(map(copy_of, inputs)), number)
                case Put(source, address):
                    for half, task in tasks:
                        version, held = task.writes[address.buffer], _Held(copy_of(source), (half,))
                        self._held[version, address.offset] = held
                        if version in final:
                            self._store(self._in_state(version, address), held)

    def _store(self, address: Address, held: _Held) -> None:
        if address.words == 1:
            self.code.put(address, self._gather((held, None)))
        else:
            self.code.put(address, held.virtual, held.halves[0])

    def _gather(self, sources: tuple[_Held | None, ...]) -> Virtual:
        """A register with each source in its half."""
        wanted = [(half, held) for half, held in enumerate(sources) if held]
        (_, low), (_, high) = wanted[0], wanted[-1]
        in_place = all(half in held.halves for half, held in wanted)
        if in_place and low.virtual is high.virtual:
            return low.virtual
        if sources not in self._gathered:
            if in_place:
                form, number = forms.BLEND_HALVES, "0xf0"
            elif 0 in low.halves and 0 in high.halves:
                form, number = forms.INSERT_HALF, "1"
            else:
                form, number = forms.PICK_HALVES, f"0x{2 + high.halves[-1]}{low.halves[0]}"
            self._gathered[sources] = self.code.emit(form, low.virtual, high.virtual, number=number, bank=WIDE)
        return self._gathered[sources]

    def _bank(self, virtual: Virtual) -> str:
        return WIDE if self.paired and virtual.bank == VECTOR else virtual.bank

    def _in_state(self, version: Version, address: Address) -> Address:
        return replace(address, buffer=self.state, offset=version.member.offset + address.offset)


def _describe(task: Task) -> str:
    operation = task.call.kernel.name.partition("_")[2]
    result, *operands = names = [member.name for member in task.call.arguments]
    if operation in _SIGNS:
        return f"{result} = {f' {_SIGNS[operation]} '.join(operands)}"
    return (
        f"{operation}({', '.join(names)})" if len(task.writes) > 1 else f"{result} = {operation}({', '.join(operands)})"
    )
