"""Spells out each instruction with its registers."""

from ecgen.targets.arm.code import immediate
from ecgen.targets.arm.finish.lines import Line
from ecgen.targets.arm.isa import FULL, Isa, name
from ecgen.targets.loadstore.finish.select import Selector
from ecgen.targets.loadstore.words import Callee, Instruction

_TRANSFERS = {"load": "ldr", "load_half": "ldrh", "store": "str"}
_ALWAYS_SET_FLAGS = (
    "add",
    "sub",
    "adc",
    "sbc",
    "rsb",
    "and",
    "orr",
    "eor",
    "bic",
    "mvn",
    "mul",
    "lsl",
    "lsr",
    "asr",
    "ror",
)


class ArmSelector(Selector[Line]):
    def __init__(self, isa: Isa) -> None:
        super().__init__(isa, Line)
        self.isa = isa

    def operation(self, each: Instruction, writes: tuple[int, ...], reads: tuple[int, ...], comment: str) -> Line:
        op = each.op
        all_low = max(reads, default=0) < 8
        flags = op in _ALWAYS_SET_FLAGS and all_low if self.isa.narrow else each.sets_flags and op != "tst"
        suffix = name(writes[0]) if op == "sbc" and not reads else each.suffix
        form = (suffix, each.tied, each.condition, flags)
        return Line(op, writes, reads, *form, rounds=each.rounds, comment=comment)

    def copy(self, to: int, source: int, comment: str = "") -> Line:
        return Line("mov", (to,), (source,), comment=comment)

    def exchange(self, first: int, second: int) -> list[Line]:
        pairs = ((first, second), (second, first), (first, second))
        return [Line("eor", (x,), (x, y), tied=1, sets_flags=self.isa.narrow) for x, y in pairs]

    def constant(self, to: int, number: int) -> list[Line]:
        isa, result = self.isa, (to,)
        if isa.narrow and isa.is_cheap(number):
            move = Line("mov", result, suffix=immediate(min(number, number ^ FULL)), sets_flags=True)
            return [move] if number < 256 else [move, Line("mvn", result, result, sets_flags=True)]
        if isa.is_immediate(number):
            return [Line("mov", result, suffix=immediate(number))]
        if isa.is_immediate(number ^ FULL):
            return [Line("mvn", result, suffix=immediate(number ^ FULL))]
        if isa.encoding != "thumb2":
            return [Line("ldr", result, suffix=f"={number:#x}")]
        low = Line("movw", result, suffix=immediate(number & 0xFFFF))
        return [low, Line("movt", result, result, immediate(number >> 16), tied=1)] if number >> 16 else [low]

    def address(self, to: int, symbol: str) -> list[Line]:
        return [Line("ldr", (to,), suffix=f"={symbol}", symbol=symbol)]

    def transfer(self, op: str, data: int, base: int, offset: int, comment: str) -> Line:
        writes, reads = ((), (data, base)) if op == "store" else ((data,), (base,))
        return Line(_TRANSFERS[op], writes, reads, offset=offset, comment=comment)

    def add_base(self, to: int, base: int) -> Line:
        return Line("add", (to,), (to, base), tied=1)

    def point(self, to: int, base: int, offset: int) -> list[Line]:
        lines = []
        if (self.isa.narrow or not offset) and to != base:
            lines, base = [self.copy(to, base)], to
        while offset:
            part = min(offset, 255) if self.isa.narrow else self.isa.leading_immediate(offset)
            lines.append(Line("add", (to,), (base,), f"#{part}", sets_flags=self.isa.narrow))
            base, offset = to, offset - part
        return lines

    def call(self, symbol: str, callee: Callee) -> Line:
        return Line("bl", callee.clobbers, callee.arguments, symbol, callee_cycles=callee.cycles)

    def count_down(self, counter: int, label: str) -> list[Line]:
        decrement = Line("sub", (counter,), (counter,), "#1", sets_flags=True)
        return [decrement, Line("repeat", suffix=label, condition="ne")]
