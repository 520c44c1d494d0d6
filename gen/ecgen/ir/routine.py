"""The two kinds of generated routine: kernels of limb operations, and programs of calls."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ecgen.ir.ops import Linear, Op, Sum, flatten
from ecgen.ir.values import Buffer, Entry, Table


@dataclass(frozen=True)
class Kernel:
    name: str  # less the prefix: fe_mul
    contract: tuple[str, ...]  # lines of its comment: what it computes, and the bounds
    word_bits: int
    parameters: tuple[Buffer, ...]  # at most four
    scratch: tuple[Buffer, ...]
    ops: tuple[Op, ...]
    looped: bool = False  # size matters most: a target should loop within an operation too, where it can
    facts: Mapping[str, object] = field(default_factory=dict)
    rare: bool = False  # it runs a few times in a signature, so its bytes count for more

    @property
    def tables(self) -> list[Table]:
        terms = (term for op in flatten(self.ops) if isinstance(op, Sum) for term in op.terms)
        found = [term.x.table for term in terms if isinstance(term.x, Entry)]
        found += [op.table for op in flatten(self.ops) if isinstance(op, Linear)]
        return list({table.name: table for table in found}.values())


@dataclass(frozen=True)
class Call:
    routine: str
    arguments: tuple[Buffer, ...]
    comment: str = ""
    word: int | None = None  # if set, the last argument is only this word of its buffer, and is only read

    def operands(self, memory: Mapping[Buffer, list[int]]) -> list[list[int]]:
        *first, last = (memory[argument] for argument in self.arguments)
        return [*first, last if self.word is None else last[self.word : self.word + 1]]


@dataclass(frozen=True)
class Loop:
    count: int
    body: tuple[Call, ...]


@dataclass(frozen=True)
class BitLoop:
    """For each of the `count` low bits of a public number, highest first: `each`, then `if_set` if the bit is 1."""

    number: int
    count: int
    each: Call
    if_set: Call


@dataclass(frozen=True)
class EachWord:
    """The call, once for each word of its last argument, highest first."""

    call: Call


@dataclass(frozen=True)
class AlmostInverse:
    """Kaliski's gcd, in variable time. Leaves four residues whose product is the inverse of the first, or 0."""

    numbers: tuple[Buffer, ...]
    modulus: int
    word_bits: int
    yardstick: str  # a routine that takes about as long as one step of the gcd


Step = Call | Loop | BitLoop | EachWord | AlmostInverse


@dataclass(frozen=True)
class Program:
    name: str
    contract: tuple[str, ...]
    parameters: tuple[Buffer, ...]
    scratch: tuple[Buffer, ...]
    steps: tuple[Step, ...]
    facts: Mapping[str, object] = field(default_factory=dict)

    def calls(self) -> Iterator[Call]:
        """In the order in which they run."""
        for step in self.steps:
            if isinstance(step, Call):
                yield step
            elif isinstance(step, Loop):
                yield from step.body * step.count
            elif isinstance(step, EachWord):
                yield from (replace(step.call, word=word) for word in reversed(range(step.call.arguments[-1].words)))
            elif isinstance(step, BitLoop):
                for bit in reversed(range(step.count)):
                    yield from (step.each, step.if_set)[: 1 + (step.number >> bit & 1)]


Routine = Kernel | Program
