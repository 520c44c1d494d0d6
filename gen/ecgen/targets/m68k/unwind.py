"""Unwind information: what each instruction does to its routine's frame."""

from ecgen.targets.m68k.frame import POP, PUSH
from ecgen.targets.m68k.instructions import LONG, Instruction, Memory


def directives_after(instruction: Instruction) -> list[str]:
    source, target = instruction.source, instruction.target
    if target == PUSH:
        saved = instruction.carried  # MOVEM puts the first of its list lowest; a spill has none
        places = [f".cfi_rel_offset %{register}, {LONG * index}" for index, register in enumerate(saved)]
        return [f".cfi_adjust_cfa_offset {instruction.size * max(1, len(saved))}", *places]
    if source == POP:
        restored = instruction.carried or (target,)
        return [f".cfi_adjust_cfa_offset {-LONG * len(restored)}", *(f".cfi_restore %{each}" for each in restored)]
    if target == "sp":
        assert instruction.op == "lea" and isinstance(source, Memory)
        return [f".cfi_adjust_cfa_offset {-source.offset}"]
    return []
