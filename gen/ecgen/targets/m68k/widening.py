"""A word is widened by moving it into a cleared register. Where the upper half is clear already, that is not done."""

from collections.abc import Sequence

from ecgen.targets.m68k.instructions import DATA, LONG, WORD, Instruction, Memory


def _names(instruction: Instruction, register: str) -> bool:
    operands = instruction.source, instruction.target
    return any(each == register or (isinstance(each, Memory) and each.index == register) for each in operands)


def _low_half_is_replaced(register: str, later: Sequence[Instruction]) -> bool:
    first = next((each for each in later if _names(each, register) or each.op in ("loop", "repeat")), None)
    if first is None or (first.op, first.size, first.target) != ("move", WORD, register):
        return False
    return not _names(Instruction("move", WORD, first.source), register)


def without_needless_clearing(program: Sequence[Instruction]) -> list[Instruction]:
    kept = []
    clear: set[str] = set()  # the registers whose upper half is zero
    for position, instruction in enumerate(program):
        op, target = instruction.op, instruction.target
        if op in ("loop", "repeat"):
            clear.clear()
        elif isinstance(target, str) and target in DATA:
            if (op, instruction.size, instruction.source) == ("move", LONG, 0):
                if target in clear and _low_half_is_replaced(target, program[position + 1 : position + 9]):
                    continue
                clear.add(target)
            # MOVEQ, which takes any small constant, writes the whole register, as do these others.
            elif instruction.size != WORD or op in ("mulu", "divu") or isinstance(instruction.source, int):
                clear.discard(target)
        kept.append(instruction)
    return kept
