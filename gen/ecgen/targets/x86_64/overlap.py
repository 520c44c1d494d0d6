"""Overlaps the calls of a fused formula on vectors, by list scheduling.

A product is a burst of carry-less multiplications, and then a long chain of shifts and XORs. A core looks too short a
way ahead to run the next burst beside that chain, unless their instructions alternate. The model is of a Zen 3.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ecgen.targets.x86_64.code import Fetch, Instruction, Put, Step, Virtual, inputs_of

_PIPES, _SHIFTING_PIPES = 4, 2
# What a unit's instruction takes of each. A multiplication takes them in two cycles, and no other starts in either.
_TAKES = {"vector": (1, 0), "shuffle": (1, 1), "carryless": (2, 1), "store": (0, 0)}
_UPPER_STORE_CYCLES = 4
_MOST_LIVE = 19  # a few spills cost less than the waiting that they spare


@dataclass(frozen=True)
class Overlapped:
    steps: list[Step]
    cycles: int


@dataclass(eq=False)
class _Node:
    step: Instruction | Put
    position: int
    note: list[str]  # shared by the nodes of one call, and emptied by the first to be issued
    unit: str
    latency: int
    sources: set["_Node"]
    users: set["_Node"] = field(default_factory=set)  # that are not yet issued
    height: int = 0  # cycles from its start to the routine's end
    end: int | None = None

    @property
    def growth(self) -> int:
        """Of the number of live values, if it is issued now."""
        return isinstance(self.step, Instruction) - sum(source.users == {self} for source in self.sources)


def overlap(steps: Sequence[Step]) -> Overlapped:
    """The steps use no flags, fetch before they store, and store to each address once."""
    order: list[Step] = [step for step in steps if isinstance(step, Fetch)]
    ready = {node: 0 for node in _graph(steps) if not node.sources}  # with the cycle that has its operands
    cycle = live = multiplier_free = 0
    while ready:
        pipes, shifting = _PIPES, _SHIFTING_PIPES
        if cycle < multiplier_free:
            pipes, shifting = pipes - _TAKES["carryless"][0], shifting - _TAKES["carryless"][1]
        oldest = min(node.position for node in ready)  # which may always go, or nothing might
        for node in sorted(ready, key=lambda node: (-node.height, node.position)):
            takes, multiplies = _TAKES[node.unit], node.unit == "carryless"
            is_blocked = takes[0] > pipes or takes[1] > shifting or (multiplies and cycle < multiplier_free)
            if ready[node] > cycle or is_blocked:
                continue
            if live >= _MOST_LIVE and node.growth > 0 and node.position != oldest:
                continue
            pipes, shifting, live = pipes - takes[0], shifting - takes[1], live + node.growth
            if multiplies:
                multiplier_free = cycle + 2
            order += [*node.note, node.step]
            _issue(node, cycle, ready)
        cycle += 1
    return Overlapped(order, cycle)


def _issue(node: _Node, cycle: int, ready: dict[_Node, int]) -> None:
    node.note.clear()
    node.end = cycle + node.latency
    del ready[node]
    for source in node.sources:
        source.users.remove(node)
    for user in node.users:
        ends = [source.end for source in user.sources if source.end is not None]
        if len(ends) == len(user.sources):
            ready[user] = max(ends)


def _graph(steps: Sequence[Step]) -> list[_Node]:
    nodes: list[_Node] = []
    makers: dict[Virtual, _Node] = {}
    note: list[str] = []
    for position, step in enumerate(steps):
        sources = {makers[virtual] for virtual in inputs_of(step) if virtual in makers}
        if isinstance(step, str):
            note = [step]
        elif isinstance(step, Put):
            nodes.append(_Node(step, position, [], "store", _UPPER_STORE_CYCLES if step.half else 1, sources))
        elif isinstance(step, Instruction):
            nodes.append(_Node(step, position, note, step.form.unit, step.form.latency, sources))
            makers |= dict.fromkeys(step.results, nodes[-1])
    for node in reversed(nodes):
        node.height = node.latency + max((user.height for user in node.users), default=0)
        for source in node.sources:
            source.users.add(node)
    return nodes
