"""Runs the shared passes, spells out their steps, and puts avr-gcc's convention around them."""

from collections.abc import Sequence

from ecgen.targets.avr.isa import ARGUMENTS, FRAME, HIGH, OTHER_ZERO, SAVED, Line, Y, on_registers
from ecgen.targets.avr.pointers import moved
from ecgen.targets.avr.spell import Speller, multiplies
from ecgen.targets.loadstore.code import Code
from ecgen.targets.loadstore.finish.listing import Listing, times_run
from ecgen.targets.loadstore.finish.passes import body_of
from ecgen.targets.loadstore.finish.select import Selector
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import Instruction

_RETURN_ADDRESS_BYTES = 3
_BRANCHES_BACK = ("brne", "rjmp", "jmp")


def finish(code: Code, plan: Plan) -> Listing:
    body = body_of(code, plan, _Selector(code.machine, Line))
    zero = OTHER_ZERO if any(map(multiplies, body.lines)) else HIGH
    # Only a try shows which pointers need a home. Those of the parameters come last, so that pushes can fill them.
    homed: list[int] = []
    while True:
        speller = Speller(body.lines, {pointer: body.frame_bytes + 2 * i for i, pointer in enumerate(homed)}, zero)
        if speller.pointers.fetched <= set(homed):
            break
        homed = sorted(speller.pointers.fetched.union(homed), reverse=True)
    parameters = dict(enumerate(ARGUMENTS[: len(code.instructions[0].results)], FRAME + 1))
    pushed = [parameters[pointer] + half for pointer in reversed(homed) if pointer in parameters for half in (1, 0)]
    frame_bytes = body.frame_bytes + 2 * len(homed)

    enter, leave = [], []
    if speller.pointers.uses_frame:
        enter = [*(Line("push", suffix=f"r{r}") for r in pushed), *_open_frame(frame_bytes - len(pushed))]
        leave = [*moved(Y, frame_bytes - 1 - speller.pointers.held[Y][1]), Line("set_sp")]
    if zero != HIGH:
        enter.append(on_registers("clr", zero, comment="0 throughout, since MUL overwrites r1"))
        leave.append(on_registers("clr", HIGH))
    written = {register for line in (*enter, *speller.lines) for register in line.writes}
    saved = [register for register in SAVED if register in written]
    saves, restores = [Line("push", suffix=f"r{r}") for r in saved], [on_registers("pop", r) for r in reversed(saved)]
    lines = [*saves, *enter, *speller.lines, *leave, *restores, Line("ret")]
    stack_bytes = _RETURN_ADDRESS_BYTES + len(saved) + frame_bytes * speller.pointers.uses_frame
    return Listing(lines, _cycles(lines), _cycles(saves + restores), sum(line.size for line in lines), stack_bytes, ())


def _open_frame(size: int) -> list[Line]:
    """Leaves Y at the stack pointer, which is one byte below the frame."""
    read = [Line("in", (Y + half,), suffix=f"r{Y + half}, {port}") for half, port in enumerate(("SP_LOW", "SP_HIGH"))]
    return [*read, *moved(Y, -size), Line("set_sp")] if size else read


def _cycles(lines: Sequence[Line]) -> int:
    total, loops = 0, []
    for line, times in times_run(lines, _BRANCHES_BACK):
        total += times * line.cycles
        if line.op == "label":
            loops.append(times // line.passes)
        elif line.op in _BRANCHES_BACK:  # the last pass falls through BRNE, or takes BREQ over the jump
            total -= loops.pop() * (line.cycles - 1)
    return total


class _Selector(Selector[Line]):
    def operation(self, each: Instruction, writes: tuple[int, ...], reads: tuple[int, ...], comment: str) -> Line:
        return Line(each.op, writes, reads, each.suffix, comment=comment)

    def copy(self, to: int, source: int, comment: str = "") -> Line:
        return Line("mov", (to,), (source,), comment=comment)

    def exchange(self, first: int, second: int) -> list[Line]:
        return [self.copy(0, first), self.copy(first, second), self.copy(second, 0)]

    def constant(self, to: int, number: int) -> list[Line]:
        return [Line("constant", (to,), suffix=str(number))]

    def transfer(self, op: str, data: int, base: int, offset: int, comment: str) -> Line:
        if op == "store":
            return Line(op, (), (data, base), offset=offset, comment=comment)
        return Line(op, (data,), (base,), offset=offset, comment=comment)

    def count_down(self, counter: int, label: str) -> list[Line]:
        return [Line("again", (counter,), suffix=label)]
