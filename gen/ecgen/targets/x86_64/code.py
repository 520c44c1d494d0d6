"""Straight-line code and counted loops over virtual registers, each assigned once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ecgen.ir.values import Buffer
from ecgen.targets.x86_64.forms import GENERAL, VECTOR, WIDE, Flags, Form

ONES = (1 << 64) - 1
_LOAD_LATENCY = {GENERAL: 4, VECTOR: 8, WIDE: 8}


@dataclass(frozen=True)
class Address:
    """`words` words at word `offset + stride * i` of a buffer, in pass i of the enclosing loop."""

    buffer: Buffer
    offset: int
    stride: int
    words: int


@dataclass(eq=False, slots=True)
class Virtual:
    bank: str
    bound: int  # the largest value of a word; the bits that may be set in a vector
    ready: int = 0  # the cycle in which a machine of unlimited width has it
    constant: int | None = None


Word = Virtual | int


@dataclass(slots=True)
class Instruction:
    form: Form
    results: tuple[Virtual, ...]
    inputs: tuple[Virtual, ...]
    number: int | str | None = None


@dataclass(slots=True)
class Fetch:
    """Names what memory holds now. It is read when first needed, or before a store may overwrite it."""

    result: Virtual
    address: Address


@dataclass(slots=True)
class Put:
    source: Virtual
    address: Address
    half: int = 0  # of a YMM register


@dataclass(slots=True)
class Enter:
    """The top of a loop. Only the carried values stay in registers across its edges."""

    count: int
    inputs: tuple[Virtual, ...]
    results: tuple[Virtual, ...]


@dataclass(slots=True)
class Again:
    """The bottom of a loop: `inputs` are carried to the next pass, and `results` leave the last."""

    inputs: tuple[Virtual, ...]
    results: tuple[Virtual, ...]


Step = Instruction | Fetch | Put | Enter | Again | str  # a string is a comment


def bound_of(word: Word) -> int:
    return word if isinstance(word, int) else word.bound


def inputs_of(step: Step) -> tuple[Virtual, ...]:
    if isinstance(step, Put):
        return (step.source,)
    return () if isinstance(step, Fetch | str) else step.inputs


class Code:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.latency = 0  # of the longest chain so far that ends in a store
        self._start = 0
        self._flags_ready = {Flags.CARRY: 0, Flags.OVERFLOW: 0}
        self._constants: dict[tuple[str, int], Virtual] = {}

    def constant(self, number: int, bank: str = GENERAL) -> Virtual:
        return self._constants.setdefault((bank, number), Virtual(bank, number, constant=number))

    def virtual(self, word: Word) -> Virtual:
        return self.constant(word) if isinstance(word, int) else word

    def note(self, text: str) -> None:
        self.steps.append(text)

    def emit(
        self, form: Form, *inputs: Word, number: int | str | None = None, bound: int = ONES, bank: str = GENERAL
    ) -> Virtual:
        result = Virtual(bank, bound)
        self.issue(form, (result,), inputs, number)
        return result

    def issue(
        self, form: Form, results: tuple[Virtual, ...], inputs: Sequence[Word], number: int | str | None = None
    ) -> None:
        operands = tuple(map(self.virtual, inputs))
        start = max((operand.ready for operand in operands), default=0)
        if form.reads in self._flags_ready:
            start = max(start, self._flags_ready[form.reads])
        for result in results:
            result.ready = start + form.latency
        for flag in self._flags_ready:
            if flag in form.writes:
                self._flags_ready[flag] = start + form.latency
        self.steps.append(Instruction(form, results, operands, number))

    def fetch(self, address: Address, bound: int, bank: str) -> Virtual:
        result = Virtual(bank, bound, self._start + _LOAD_LATENCY[bank])
        self.steps.append(Fetch(result, address))
        return result

    def put(self, address: Address, source: Virtual, half: int = 0) -> None:
        self.latency = max(self.latency, source.ready + 1)
        self.steps.append(Put(source, address, half))

    def loop(
        self, count: int, carried: Sequence[Word], body: Callable[[list[Virtual]], Sequence[Word]]
    ) -> list[Virtual]:
        """Runs `body` `count` times, from the values that it returned the pass before. It may use no others."""
        first = tuple(map(self.virtual, carried))
        start = self._start = max([self.latency, *(value.ready for value in first)])
        inside = tuple(Virtual(v.bank, ONES if v.bank == GENERAL else (1 << 128) - 1, start) for v in first)
        self.steps.append(Enter(count, first, inside))
        last = tuple(map(self.virtual, body(list(inside))))
        end = start + count * (max([start, self.latency, *(value.ready for value in last)]) - start)
        results = tuple(Virtual(value.bank, value.bound, end) for value in last)
        self.steps.append(Again(last, results))
        self._start = self.latency = end
        return list(results)

    def live_steps(self) -> list[Step]:
        """Without the instructions whose results and flags nothing reads, and the notes on nothing else."""
        needed: set[Virtual] = set()
        flags = Flags.NONE
        kept: list[Step] = []
        since_note: set[bool] = set()  # whether each instruction was live
        for step in reversed(self.steps):
            if isinstance(step, str):
                kept += [step] * (since_note != {False})
                since_note = set()
                continue
            if isinstance(step, Fetch) and step.result not in needed:
                continue
            if isinstance(step, Instruction):
                is_live = not needed.isdisjoint(step.results) or bool(flags & step.form.writes)
                since_note.add(is_live)
                if not is_live:
                    continue
                flags = flags & ~step.form.writes | step.form.reads
            needed.update(inputs_of(step))
            kept.append(step)
        return kept[::-1]
