"""Orders a formula's calls, and pairs calls of one kernel into the two halves of the YMM registers."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from ecgen.ir.formula import Formula, KernelCall, Member
from ecgen.ir.values import Buffer

_ATTEMPTS, _FINALISTS = 120, 8
_JITTER_CYCLES = 14  # how far chance may overrule the greedy choice
_CROSSING_CYCLES = 3


@dataclass(frozen=True, eq=False)
class Version:
    """What a member holds between one write and the next."""

    member: Member


@dataclass(frozen=True, eq=False)
class Task:
    call: KernelCall
    reads: Mapping[Buffer, Version]
    writes: Mapping[Buffer, Version]


@dataclass(frozen=True)
class Timing:
    throughput: float
    latency: int


Group = tuple[Task | None, ...]  # the task in each half


def single_assignment(formula: Formula) -> tuple[list[Task], set[Version]]:
    """The tasks, and the versions that the state ends with."""
    current: dict[Member, Version] = {}
    tasks, written = [], set()
    for call in formula.calls:
        bound = list(zip(call.kernel.parameters, call.arguments, strict=True))
        reads = {buffer: current.setdefault(member, Version(member)) for buffer, member in bound if buffer.reads}
        writes = {buffer: Version(member) for buffer, member in bound if buffer.writes}
        current |= {version.member: version for version in writes.values()}
        written |= set(writes.values())
        tasks.append(Task(call, reads, writes))
    return tasks, written & set(current.values())


def in_two_halves(tasks: Sequence[Task], timings: Mapping[str, Timing]) -> list[list[Group]]:
    """The best few of a fixed series of greedy attempts, so every build finds the same."""
    chance = random.Random(0)
    attempts = sorted((_Attempt(tasks, timings, chance) for _ in range(_ATTEMPTS)), key=lambda attempt: attempt.cost)
    return [attempt.groups for attempt in attempts[:_FINALISTS]]


class _Attempt:
    def __init__(self, tasks: Sequence[Task], timings: Mapping[str, Timing], chance: random.Random) -> None:
        self.groups: list[Group] = []
        self._place: dict[Version, tuple[object, int]] = {}  # its register, and the half of that
        self._ready: dict[Version, int] = {}
        self._work = 0.0
        waiting = list(tasks)
        while waiting:
            unmade = {version for task in waiting for version in task.writes.values()}
            ready = [task for task in waiting if unmade.isdisjoint(task.reads.values())]
            ready.sort(key=lambda _: chance.random())
            first, *partners = min(_by_kernel(ready), key=lambda same: self._penalty(same, timings, chance))
            options = permutations((first, partners[0] if partners else None))
            group = min(options, key=lambda option: sum(self._moves(option)) + chance.random())
            self._run(group, timings[first.call.kernel.name])
            waiting = [task for task in waiting if task not in group]
        self.cost = self._work + max(self._ready.values())

    @staticmethod
    def _penalty(same: Sequence[Task], timings: Mapping[str, Timing], chance: random.Random) -> float:
        """A costly task without a partner waits, in case one comes."""
        wasted = timings[same[0].call.kernel.name].throughput * (len(same) == 1)
        return wasted + _JITTER_CYCLES * chance.random()

    def _moves(self, group: Group) -> list[int]:
        """The cycles that it takes to gather each operand."""
        tasks = [(half, task) for half, task in enumerate(group) if task]
        moves = []
        for buffer in tasks[0][1].reads:
            places = [(half, self._place.get(task.reads[buffer], (task.reads[buffer], half))) for half, task in tasks]
            crosses = any(half != held for half, (_, held) in places)
            moves.append(_CROSSING_CYCLES if crosses else int(len({register for _, (register, _) in places}) > 1))
        return moves

    def _run(self, group: Group, timing: Timing) -> None:
        tasks = [(half, task) for half, task in enumerate(group) if task]
        moves = self._moves(group)
        start = max(
            self._ready.get(version, 0) + move
            for _, task in tasks
            for version, move in zip(task.reads.values(), moves, strict=True)
        )
        for half, task in tasks:
            for buffer, version in task.writes.items():
                self._place[version], self._ready[version] = ((len(self.groups), buffer), half), start + timing.latency
        self._work += timing.throughput + sum(map(bool, moves))
        self.groups.append(group)


def _by_kernel(tasks: Sequence[Task]) -> list[list[Task]]:
    found: dict[str, list[Task]] = {}
    for task in tasks:
        found.setdefault(task.call.kernel.name, []).append(task)
    return list(found.values())
