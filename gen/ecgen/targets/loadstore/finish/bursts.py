"""Gathers loads into bursts, as far as registers are idle. A burst becomes one instruction, or is pipelined."""

from collections.abc import Hashable

from ecgen.targets.loadstore.machine import Bursts, Machine
from ecgen.targets.loadstore.words import EDGES, LOADS, STACK, Instruction, Word

_FARTHEST_MOVE = 80

Step = list[Instruction]  # one instruction, or a burst of loads


def pressure(instructions: list[Instruction]) -> list[int]:
    """The registers that each instruction needs, with those of the words that live across it."""
    last_use = {word: i for i, instruction in enumerate(instructions) for word in instruction.sources}
    needs, live = [], 0
    for position, instruction in enumerate(instructions):
        dying = born = unused = 0
        for word in set(instruction.sources):
            dying += last_use[word] == position and word is not STACK and word.anchor is None
        for word in instruction.results:
            if word.anchor is None:
                born += 1
                unused += word not in last_use
        apart = instruction.apart
        lingers = apart is not None and apart is not STACK and apart.anchor is None and last_use.get(apart) == position
        needs.append(max(live, live - dying + born + lingers))  # no result takes the register of `apart`
        live += born - dying - unused
    return needs


def in_bursts(instructions: list[Instruction], machine: Machine, extra_registers: int) -> tuple[list[Step], int]:
    """The steps, and the registers that they take: at most `extra_registers` more than without bursts."""
    needs = pressure(instructions)
    limit = min(len(machine.registers), max(needs) + extra_registers)
    steps: list[Step] = [[instruction] for instruction in instructions]
    if machine.load_bursts is Bursts.NONE:
        return steps, max(needs)
    available: dict[Word, int] = {STACK: 0}
    stored: dict[Word | None, int] = {}
    bursts: dict[Hashable, int] = {}  # the position of the burst that a load with this key can extend
    for position, instruction in enumerate(instructions):
        here = position
        if instruction.op in LOADS:
            key, next_key = _keys(instruction, machine)
            ready = stored[instruction.spilled] if instruction.spilled else available[instruction.sources[0]]
            burst = bursts.get(key, -1)
            if max(ready, position - _FARTHEST_MOVE) <= burst and max(needs[burst:position]) < limit:
                needs[burst:position] = [need + 1 for need in needs[burst:position]]
                steps[burst].append(steps[position].pop())
                here = burst
            bursts[next_key] = here
        elif instruction.op == "spill":
            stored[instruction.spilled] = position
        elif instruction.op == "store" or instruction.op in EDGES:
            bursts.clear()
        available.update(dict.fromkeys(instruction.results, here))
    return [step for step in steps if step], max(needs)


def _keys(load: Instruction, machine: Machine) -> tuple[Hashable, Hashable]:
    """Which burst this load can join, and which loads can then follow it."""
    if machine.load_bursts is Bursts.ANY or load.op == "reload":
        return None, None
    if load.op == "load_half":
        return "alone", "never"
    return (load.sources[0], load.offset), (load.sources[0], load.offset + machine.word_bits // 8)
