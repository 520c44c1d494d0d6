"""What comes before and after a routine's body, with its unwind information."""

from collections.abc import Iterable

from ecgen.targets.arm.finish.lines import Line
from ecgen.targets.arm.isa import LR, PC, SP, Isa, name

_LONGEST_WRITE_BACK = 255


def public(body: list[Line], isa: Isa, frame_bytes: int, pushed_bytes: int = 0) -> list[Line]:
    """The AAPCS. As no outside code is called, the stack need be aligned to only a word."""
    written = {register for line in body for register in line.writes}
    saved = tuple(r for r in sorted(written) if 4 <= r <= 11)
    enter, leave = _adjust(isa, "sub", frame_bytes), _adjust(isa, "add", frame_bytes + pushed_bytes)
    returns = [Line("bx", reads=(LR,))]
    if isa.encoding == "arm":  # on ARMv4T only BX returns to Thumb code
        saved += (LR,) * (LR in written)
        if saved:
            enter, leave = [_push(saved), *enter], [*leave, _pop(saved)]
        return [*enter, *body, *leave, *returns]
    if high := tuple(r for r in saved if r > 7 and isa.narrow):
        saved = tuple(sorted({*saved, *range(4, 4 + len(high))} - set(high)))
        through = saved[: len(high)]
        pairs = list(zip(through, high, strict=True))
        enter = [*(Line("mov", (low,), (r,)) for low, r in pairs), _push(through, high), *enter]
        in_transit = (f".cfi_register {name(r)}, {name(low)}" for low, r in pairs)
        leave.append(Line("pop", through, unwind=(frame_grows(-4 * len(through)), *in_transit)))
        leave += [Line("mov", (r,), (low,), unwind=(f".cfi_restore {name(r)}",)) for low, r in pairs]
    if saved or LR in written:
        enter, returns = [_push((*saved, LR)), *enter], [Line("pop", (*saved, PC))]
    return [*enter, *body, *leave, *returns]


def private(body: list[Line], isa: Isa, frame_bytes: int, pushed_bytes: int = 0) -> list[Line]:
    """Keeps only the stack pointer. On Thumb-2 the frame's first word is for the return address."""
    enter, leave = _adjust(isa, "sub", frame_bytes), _adjust(isa, "add", frame_bytes + pushed_bytes)
    if not any(LR in line.writes for line in body):
        return [*enter, *body, *leave, Line("bx", reads=(LR,))]
    if isa.encoding == "thumb2" and frame_bytes <= _LONGEST_WRITE_BACK:
        unwind = (frame_grows(frame_bytes), ".cfi_rel_offset lr, 0")
        save = Line("str", reads=(LR,), suffix=f"[sp, #-{frame_bytes}]!", unwind=unwind)
        return [save, *body, Line("ldr", (PC,), suffix=f"[sp], #{frame_bytes}")]
    return [_push((LR,)), *enter, *body, *leave, Line("pop", (PC,))]


def _push(registers: tuple[int, ...], standing_for: tuple[int, ...] = ()) -> Line:
    """`standing_for` names the registers whose values these hold, where PUSH cannot reach those."""
    places = (f".cfi_rel_offset {name(r)}, {4 * index}" for index, r in enumerate(standing_for or registers))
    return Line("push", reads=registers, unwind=(frame_grows(4 * len(registers)), *places))


def _pop(registers: tuple[int, ...]) -> Line:
    restored = (f".cfi_restore {name(register)}" for register in registers)
    return Line("pop", registers, unwind=(frame_grows(-4 * len(registers)), *restored))


def frame_grows(size: int) -> str:
    return f".cfi_adjust_cfa_offset {size}"


def stack_bytes(lines: Iterable[Line]) -> int:
    """How far a routine with either convention lowers the stack pointer."""
    total = 0
    for line in lines:
        if line.op == "push":
            total += 4 * len(line.reads)
        elif line.op == "sub" and line.writes == (SP,):
            total += int(line.suffix.removeprefix("#"))
        elif line.op == "str" and line.suffix.startswith("[sp, #-"):
            total += int(line.suffix.removeprefix("[sp, #-").removesuffix("]!"))
    return total


def _adjust(isa: Isa, op: str, size: int) -> list[Line]:
    lines = []
    while size:
        part = min(size, 508) if isa.narrow else isa.leading_immediate(size)
        lines.append(Line(op, (SP,), (SP,), f"#{part}", unwind=(frame_grows(part if op == "sub" else -part),)))
        size -= part
    return lines
