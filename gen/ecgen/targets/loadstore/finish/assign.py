"""Hands out registers. The spill plan has made sure that one is always free."""

from collections.abc import Sequence
from itertools import pairwise

from ecgen.targets.loadstore.finish.bursts import Step
from ecgen.targets.loadstore.machine import Machine
from ecgen.targets.loadstore.words import STACK, Instruction, Word


def assign(steps: list[Step], pool: Sequence[int], machine: Machine) -> dict[Word, int]:
    last_use = {word: each for step in steps for each in step for word in each.sources}
    registers = {STACK: machine.stack_pointer}
    free = set(pool)
    loops: list[Instruction] = []
    instructions = [each for step in steps for each in step]
    carried_as, stored_after = _loop_partners(instructions), _store_neighbours(instructions, machine.word_bits // 8)
    calls = [(each.sources, each.callee.arguments) for each in instructions if each.callee]
    arguments = {word: register for call in calls for word, register in zip(*call, strict=False)}
    for step in steps:
        ascending = sorted(free)[: len(step)] if len(step) > 1 else []  # as one load of them all needs them
        for instruction in step:
            dying = []
            for word in instruction.sources:
                if last_use[word] is instruction and word is not STACK and word.anchor is None:
                    dying.append(word)
                    if word is not instruction.apart:
                        free.add(registers[word])
            for i, word in enumerate(instruction.results):
                if word.anchor is not None:
                    registers[word] = word.anchor
                    continue
                if instruction.op == "entry":
                    register = i
                elif instruction.callee:
                    register = instruction.callee.results[i]
                elif instruction.op == "again":
                    register = registers[loops[-1].results[i]]
                elif i < instruction.tied:
                    register = registers[instruction.sources[i]]
                else:
                    liked = [*ascending[:1], arguments.get(word), registers.get(carried_as.get(word, word))]
                    if word in stored_after:
                        below = registers.get(stored_after[word] or word, -1)
                        liked.append(min((r for r in free if r > below), default=None))
                    liked += [registers[source] for source in dying]
                    register = _first_free(liked, free)
                    ascending = ascending[1:]
                free.remove(register)
                registers[word] = register
            if instruction.apart in dying:
                free.add(registers[instruction.apart])
            for word in instruction.results:
                if word not in last_use and word.anchor is None:
                    free.add(registers[word])
            if instruction.op == "loop":
                loops.append(instruction)
            elif instruction.op == "again":
                loops.pop()
    return registers


def _first_free(liked: list[int | None], free: set[int]) -> int:
    for register in liked:
        if register is not None and register in free:
            return register
    return min(free)


def _store_neighbours(instructions: list[Instruction], word_bytes: int) -> dict[Word, Word | None]:
    """For each word in a run of stores that one instruction could do, the word before it."""
    neighbours: dict[Word, Word | None] = {}
    for first, second in pairwise(instructions):
        if (
            first.op == second.op == "store"
            and first.sources[1] is second.sources[1]
            and first.offset + word_bytes == second.offset
        ):
            neighbours.setdefault(first.sources[0], None)
            neighbours.setdefault(second.sources[0], first.sources[0])
    if instructions[-1].op == "exit":  # the caller stores these
        neighbours.update(zip(instructions[-1].sources, (None, *instructions[-1].sources), strict=False))
    return neighbours


def _loop_partners(instructions: list[Instruction]) -> dict[Word, Word]:
    """For each word on its way to the end of a loop, the word whose register it should end in."""
    partners: dict[Word, Word] = {}
    loops = []
    for instruction in instructions:
        if instruction.op == "loop":
            loops.append(instruction)
        elif instruction.op == "again":
            partners.update(zip(instruction.sources, loops.pop().results, strict=True))
    for instruction in reversed(instructions) if partners else ():
        if instruction.op not in ("loop", "again"):
            for source, result in zip(instruction.sources[: instruction.tied or 1], instruction.results, strict=False):
                if result in partners:
                    partners.setdefault(source, partners[result])
    return partners
