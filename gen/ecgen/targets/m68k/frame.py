"""Lays out the frame, and adds the entry and exit of GCC's calling convention."""

from collections.abc import Iterable, Iterator, Sequence

from ecgen.errors import UnfitError
from ecgen.targets.m68k.instructions import ADDRESS, ARGUMENTS, DATA, LONG, SCRATCH, Area, Instruction, Memory

_REACH = 0x7FFF - 128  # of a displacement, less the saved registers and arguments
PUSH, POP = Memory("sp", step=-1), Memory("sp", step=1)


def add_frame(name: str, body: Sequence[Instruction]) -> tuple[list[Instruction], int]:
    """The whole routine, and the stack that it takes with its return address."""
    offsets, size = _lay_out(body)
    if size > _REACH:
        raise UnfitError(f"{name} needs a frame of {size} bytes; the 68000 addresses {_REACH}")
    written = {instruction.target for instruction in body if isinstance(instruction.target, str)}
    saved = tuple(register for register in DATA + ADDRESS if register in written - SCRATCH)
    stack = size + LONG * len(saved) + LONG
    offsets[ARGUMENTS] = size - stack
    body = _in_frame([each for each in body if each.op != "keep"], offsets, size)
    if len(saved) > 2:
        enter = [Instruction("movem", LONG, None, PUSH, carried=saved)]
        leave = [Instruction("movem", LONG, POP, None, carried=saved)]
    else:
        enter = [Instruction("move", LONG, register, PUSH, carried=(register,)) for register in saved]
        leave = [Instruction("move", LONG, POP, register) for register in reversed(saved)]
    if size:
        leave.insert(0, Instruction("lea", LONG, Memory("sp", size), "sp"))
    return [*enter, *body, *leave, Instruction("rts")], stack


def _in_frame(body: Sequence[Instruction], offsets: dict[Area, int], size: int) -> list[Instruction]:
    """Grows the frame and addresses it. An area's offset says how far its end lies below the frame's start.

    A push is quicker than a store. So straight code takes its frame a slot at a time, for as long as pushes do that.
    """
    placed: list[Instruction] = []
    depth = 0
    for instruction in body:
        operands = list(_frame_operands(instruction))
        beyond = [(side, area) for side, _, area in operands if offsets[area] + area.size > depth]
        pushes = instruction.op == "move" and [(side, offsets[area], area.size) for side, area in beyond] == [
            ("target", depth, instruction.size)
        ]
        if depth < size and (instruction.op == "loop" or (beyond and not pushes)):
            placed.append(Instruction("lea", LONG, Memory("sp", depth - size), "sp"))
            depth = size
        for side, memory, area in operands:
            setattr(instruction, side, Memory("sp", depth - offsets[area] - area.size + memory.offset))
        if pushes:
            instruction.target, depth = PUSH, depth + instruction.size
        placed.append(instruction)
    if depth < size:
        placed.append(Instruction("lea", LONG, Memory("sp", depth - size), "sp"))
    return placed


def _frame_operands(instruction: Instruction) -> Iterator[tuple[str, Memory, Area]]:
    for side, operand in (("source", instruction.source), ("target", instruction.target)):
        if isinstance(operand, Memory) and isinstance(operand.base, Area):
            yield side, operand, operand.base


def _lay_out(body: Sequence[Instruction]) -> tuple[dict[Area, int], int]:
    first: dict[Area, int] = {}
    last: dict[Area, int] = {}
    heads = []
    for position, instruction in enumerate(body):
        for _, _, area in _frame_operands(instruction):
            first.setdefault(area, position)
            last[area] = position
        if instruction.op == "loop":
            heads.append(position)
        elif instruction.op == "repeat":
            head = heads.pop()
            last |= {area: position for area, end in last.items() if first[area] < head < end}
    first.pop(ARGUMENTS, None)
    offsets: dict[Area, int] = {}
    top = 0

    def first_fit(area: Area, placed: Iterable[Area]) -> None:
        nonlocal top
        offset = 0
        for other in sorted(placed, key=offsets.__getitem__):
            if first[other] <= last[area] and first[area] <= last[other] and offsets[other] < offset + area.size:
                offset = max(offset, offsets[other] + other.size)
        offsets[area] = top if area.size <= LONG and offset < top < offset + area.size else offset  # for a push
        top = max(top, offsets[area] + area.size)

    # Arrays go first, largest first, so that no spill slot splits the room that one could reuse.
    for area in sorted((area for area in first if area.size > LONG), key=lambda area: -area.size):
        first_fit(area, offsets)
    live = list(offsets)
    for area, start in first.items():
        if area.size <= LONG:
            live = [other for other in live if last[other] >= start]
            first_fit(area, live)
            live.append(area)
    return offsets, top
