"""Passes that run before registers are counted."""

from collections import defaultdict

from ecgen.targets.loadstore.words import EDGES, Instruction, Word


def without_dead_code(instructions: list[Instruction]) -> list[Instruction]:
    needed: set[Word] = set()
    flags_needed = False
    kept = []
    for instruction in reversed(instructions):
        if instruction.sets_flags and not flags_needed and instruction.results:
            instruction.sets_flags = False
        wanted = not instruction.results or instruction.op in EDGES or instruction.sets_flags
        if wanted or not needed.isdisjoint(instruction.results):
            flags_needed = instruction.reads_flags or (flags_needed and not instruction.sets_flags)
            for word in instruction.sources:
                needed.add(word)
                if word.home:
                    needed.add(word.home.base)
            kept.append(instruction)
    return kept[::-1]


def with_early_stores(instructions: list[Instruction]) -> list[Instruction]:
    """Moves each store to a buffer up to where its word is ready and what it overwrites is no longer needed."""
    defined: dict[Word, int] = {}
    last_use: dict[Word, int] = {}
    for position, instruction in enumerate(instructions):
        defined.update(dict.fromkeys(instruction.results, position))
        last_use.update(dict.fromkeys(instruction.sources, position))
    following: dict[int, list[Instruction]] = defaultdict(list)
    barrier = 0
    for position, instruction in enumerate(instructions):
        if instruction.overwrites is not None:
            ready = [defined.get(word.home.base if word.home else word, 0) for word in instruction.sources]
            unread = [last_use.get(word, 0) for word in instruction.overwrites]
            position = barrier = min(position, max(barrier, *ready, *unread))
        elif instruction.op in (*EDGES, "load", "load_half", "store", "stream"):
            barrier = position
        following[position].append(instruction)
    return [instruction for position in sorted(following) for instruction in following[position]]
