"""Spills by PUSH. On the Cortex-M0 a store takes two cycles, and a PUSH one more than it has registers.

No slot is used twice, so the frame grows with each PUSH, and goes at the end.
"""

from dataclasses import dataclass, replace

from ecgen.targets.arm.finish.conventions import frame_grows
from ecgen.targets.arm.finish.lines import Line
from ecgen.targets.arm.isa import SP

_MOST_BYTES = 320


@dataclass(eq=False)
class _Spill:
    """It can go before any line from `first` to `last`, as the register holds its word there and nothing reloads it."""

    register: int
    first: int
    last: int


def with_pushes(lines: list[Line]) -> tuple[list[Line], int] | None:
    """Straight code whose frame holds only spills, and the bytes that it leaves pushed. None if those are many."""
    if any(SP in line.reads and line.offset is None for line in lines):
        return None  # the frame is so deep that another register points into it
    spills, reloads = _spills(lines)
    if 4 * len(spills) > _MOST_BYTES:
        return None
    groups = _gathered(list(spills.values()))
    result: list[Line] = []
    depths: dict[_Spill, int] = {}
    depth = 0
    for position, line in enumerate(lines):
        if group := sorted(groups.get(position, ()), key=lambda spill: spill.register):
            depth += 4 * len(group)
            depths |= {spill: depth - 4 * i for i, spill in enumerate(group)}
            registers = tuple(spill.register for spill in group)
            result.append(Line("push", reads=registers, unwind=(frame_grows(4 * len(group)),)))
        if position in reloads:
            result.append(replace(line, offset=depth - depths[reloads[position]]))
        elif position not in spills:
            result.append(line)
    return result, depth


def _spills(lines: list[Line]) -> tuple[dict[int, _Spill], dict[int, _Spill]]:
    """By position, each store to the frame, and for each load from it the store that it reads."""
    spills, reloads = {}, {}
    in_slot: dict[int | None, _Spill] = {}
    waiting: list[_Spill] = []
    for position, line in enumerate(lines):
        if SP in line.reads and line.op == "str":
            spills[position] = in_slot[line.offset] = _Spill(line.reads[0], position, position)
            waiting.append(spills[position])
        elif SP in line.reads:
            reloads[position] = in_slot[line.offset]
        for spill in waiting:
            spill.last = position
        waiting = [s for s in waiting if s.register not in line.writes and s is not reloads.get(position)]
    return spills, reloads


def _gathered(spills: list[_Spill]) -> dict[int, list[_Spill]]:
    """The fewest groups, by position: the spill that can wait least takes along all that are ready."""
    groups: dict[int, list[_Spill]] = {}
    while spills:
        position = min(spill.last for spill in spills)
        groups[position] = [spill for spill in spills if spill.first <= position]
        spills = [spill for spill in spills if spill.first > position]
    return groups
