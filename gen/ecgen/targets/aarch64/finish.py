"""Spells out the instructions, pairs loads and stores, and puts the calling convention around them."""

import re
from dataclasses import dataclass, replace

from ecgen.targets.aarch64.code import immediate
from ecgen.targets.aarch64.isa import FIRST_SAVED, LOAD_HALF, LR, NARROW, ONES, SP, is_bitmask, name, quarters_to_set
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import BaseLine, Listing, times_run
from ecgen.targets.loadstore.finish.passes import body_of
from ecgen.targets.loadstore.finish.select import Selector
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import Callee, Instruction

# The Neoverse N1 does three simple instructions a cycle, while its one multiplier is busy for these many.
_ISSUED_A_CYCLE = 3
_MULTIPLIER_CYCLES = {"umull": 1, "mul": 3, "madd": 3, "msub": 3, "umulh": 4, "udiv": 12}
_PAIRS = {"ldr": "ldp", "str": "stp"}
_FARTHEST_PAIR = 504


@dataclass(slots=True)
class Line(BaseLine):
    """The suffix is all the operands after those written, with {} for each register that is read."""

    def spelling(self) -> tuple[str, str]:
        if self.offset is not None:
            place = f"[{name(self.reads[-1])}, #{self.offset}]" if self.offset else f"[{name(self.reads[-1])}]"
            if self.op == LOAD_HALF:
                return "ldr", f"w{self.writes[0]}, {place}"
            return self.op, ", ".join([*map(name, self.writes or self.reads[:-1]), place])
        written = () if self.op == "bl" else self.writes
        rest = self.suffix.format(*(f"w{r}" if self.op == "umull" else name(r) for r in self.reads))
        operands = ", ".join([*map(name, written), *filter(None, [rest])])
        if self.op.endswith(NARROW):
            return self.op.removesuffix(NARROW), re.sub(r"(?<!\[)\bx(?=\d)", "w", operands)
        return self.op, operands


def finish(code: Code, plan: Plan) -> Listing:
    body = body_of(code, plan, _Selector(code.machine, Line))
    written = {register for line in body.lines for register in line.writes}
    saved = sorted(r for r in written if r == LR or (r >= FIRST_SAVED and not code.private))
    saved_bytes, frame_bytes = (-(-size // 16) * 16 for size in (8 * len(saved), body.frame_bytes))
    slots = [(r, 8 * i) for i, r in enumerate(saved)]
    saves = _paired([Line("str", (), (r, SP), offset=at, unwind=(f".cfi_rel_offset x{r}, {at}",)) for r, at in slots])
    restores = _paired([Line("ldr", (r,), (SP,), offset=at, unwind=(f".cfi_restore x{r}",)) for r, at in slots])
    landing_pad = Line("hint", suffix="#34", comment="bti c; nothing on a core without BTI")
    enter = [landing_pad, *_move_stack("sub", saved_bytes), *saves, *_move_stack("sub", frame_bytes)]
    leave = [*_move_stack("add", frame_bytes), *restores, *_move_stack("add", saved_bytes), Line("ret")]
    lines = [*enter, *_paired(body.lines), *leave]
    size = 4 * sum(line.op not in ("note", "label") for line in lines)
    return Listing(lines, _cycles(lines), _cycles(saves + restores), size, saved_bytes + frame_bytes, body.results)


def _cycles(lines: list[Line]) -> int:
    """A rough price: carry chains keep the other instructions from hiding wholly behind the multiplies."""
    issued = multiplying = called = 0
    for line, times in times_run(lines, ends_loop=("b.ne",)):
        issued += times * (line.op not in ("note", "label"))
        multiplying += times * _MULTIPLIER_CYCLES.get(line.op, 0)
        called += times * line.callee_cycles
    lesser, greater = sorted((-(-issued // _ISSUED_A_CYCLE), multiplying))
    return greater + lesser // 2 + called


def _addends(number: int) -> list[str]:
    """Immediates that add up to a number of up to 24 bits."""
    return [immediate(part) for part in (number & ~0xFFF, number & 0xFFF) if part]


def _move_stack(op: str, size: int) -> list[Line]:
    lines = []
    for addend in _addends(size):
        grows = int(addend.removeprefix("#"), 0) * (1 if op == "sub" else -1)
        lines.append(Line(op, (SP,), (SP,), f"{{}}, {addend}", unwind=(f".cfi_adjust_cfa_offset {grows}",)))
    return lines


def _paired(lines: list[Line]) -> list[Line]:
    result: list[Line] = []
    for line in lines:
        if result and _make_a_pair(first := result[-1], line):
            comment = f"{first.comment}, {line.comment}" if first.comment and line.comment else ""
            both = replace(first, op=_PAIRS[line.op], writes=first.writes + line.writes, comment=comment)
            both.reads, both.unwind = first.reads[:-1] + line.reads, first.unwind + line.unwind
            result[-1] = both
        else:
            result.append(line)
    return result


def _make_a_pair(first: Line, second: Line) -> bool:
    if first.op != second.op or first.op not in _PAIRS or first.offset is None or first.offset > _FARTHEST_PAIR:
        return False
    base = first.reads[-1]
    independent = base not in first.writes and (not first.writes or first.writes != second.writes)
    return (second.reads[-1], second.offset) == (base, first.offset + 8) and independent


class _Selector(Selector[Line]):
    def operation(self, each: Instruction, writes: tuple[int, ...], reads: tuple[int, ...], comment: str) -> Line:
        op = each.op + "s" * (each.sets_flags and each.op != "tst")
        return Line(op, writes, reads, each.suffix, comment=comment)

    def copy(self, to: int, source: int, comment: str = "") -> Line:
        return Line("mov", (to,), (source,), "{}", comment=comment)

    def exchange(self, first: int, second: int) -> list[Line]:
        return [Line("eor", (x,), (x, y), "{}, {}") for x, y in ((first, second), (second, first), (first, second))]

    def constant(self, to: int, number: int) -> list[Line]:
        """MOV takes a bitmask, or one quarter among zeros or among ones. MOVK sets each further quarter."""
        later = {} if is_bitmask(number) else dict(list(quarters_to_set(number).items())[1:])
        among_ones = len(quarters_to_set(number)) < len([s for s in range(0, 64, 16) if (number >> s) & 0xFFFF])
        mask = sum(0xFFFF << shift for shift in later)
        first = number | mask if among_ones else number & (ONES ^ mask)
        keeping = (Line("movk", (to,), (to,), f"{immediate(part)}, lsl #{shift}") for shift, part in later.items())
        return [Line("mov", (to,), suffix=immediate(first)), *keeping]

    def address(self, to: int, symbol: str) -> list[Line]:
        page = Line("adrp", (to,), suffix=f"PAGE({symbol})", symbol=symbol)
        return [page, Line("add", (to,), (to,), f"{{}}, WITHIN_PAGE({symbol})")]

    def transfer(self, op: str, data: int, base: int, offset: int, comment: str) -> Line:
        if op == "store":
            return Line("str", (), (data, base), offset=offset, comment=comment)
        return Line(LOAD_HALF if op == "load_half" else "ldr", (data,), (base,), offset=offset, comment=comment)

    def add_base(self, to: int, base: int) -> Line:
        return Line("add", (to,), (base, to), "{}, {}")

    def point(self, to: int, base: int, offset: int) -> list[Line]:
        if not offset:
            return [] if to == base else [self.copy(to, base)]
        return [Line("add", (to,), (to if i else base,), f"{{}}, {part}") for i, part in enumerate(_addends(offset))]

    def call(self, symbol: str, callee: Callee) -> Line:
        return Line("bl", callee.clobbers, callee.arguments, f"SYMBOL({symbol})", callee_cycles=callee.cycles)

    def count_down(self, counter: int, label: str) -> list[Line]:
        return [Line("subs", (counter,), (counter,), "{}, #1"), Line("b.ne", suffix=label)]
