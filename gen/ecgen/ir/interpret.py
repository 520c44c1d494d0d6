"""Runs routines on exact integers and checks every stated bound: the meaning of the limb operations."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import xor

from ecgen.ir import ops
from ecgen.ir.routine import AlmostInverse, Kernel, Routine
from ecgen.ir.values import Buffer, Constant, Entry, Operand, Value, split_words
from ecgen.model import gf2

Memory = list[int]


class BoundError(Exception):
    """A value broke the bound that the kernel states for it."""


def run(routine: Routine, arguments: Sequence[Memory], find: Callable[[str], Routine] | None = None) -> None:
    """Arguments are lists of words, changed in place; pass one list twice for aliasing. `find` resolves calls."""
    memory = dict(zip(routine.parameters, arguments, strict=True))
    memory |= {buffer: [0xA5] * buffer.words for buffer in routine.scratch}
    if isinstance(routine, Kernel):
        _Block(routine.word_bits, memory, 0).run(routine.ops)
        return
    assert find and not any(isinstance(step, AlmostInverse) for step in routine.steps)
    for call in routine.calls():
        run(find(call.routine), call.operands(memory), find)


def divsteps(zeta: int, f: int, g: int, steps: int) -> tuple[int, int, int, int, int]:
    """u, v, q, r and the new zeta, all signed."""
    u, v, q, r = 1, 0, 0, 1
    for _ in range(steps):
        if g & 1 and zeta < 0:
            zeta, f, g, u, v, q, r = -zeta - 2, g, g - f, q, r, q - u, r - v
        elif g & 1:
            zeta, g, q, r = zeta - 1, g + f, q + u, r + v
        else:
            zeta -= 1
        g, u, v = g >> 1, 2 * u, 2 * v
    return u, v, q, r, zeta


class _Block:
    def __init__(self, word_bits: int, memory: dict[Buffer, Memory], loop_pass: int) -> None:
        self.bits, self.memory, self.loop_pass = word_bits, memory, loop_pass
        self.values: dict[Value, int] = {}

    def run(self, sequence: Sequence[ops.Op]) -> None:
        for op in sequence:
            if isinstance(op, ops.Repeat):
                for i in range(op.count):
                    _Block(self.bits, self.memory, i).run(op.body)
                self.values.clear()
            elif isinstance(op, ops.Store):
                start = op.place.offset + op.place.stride * self.loop_pass
                assert 0 <= start <= op.place.buffer.words - op.words
                self.memory[op.place.buffer][start : start + op.words] = split_words(
                    self.get(op.source), self.bits, op.words
                )
            elif not isinstance(op, ops.Note):
                number = self.compute(op)
                if not 0 <= number <= op.result.bound:
                    raise BoundError(f"{op.result.name} = {number:#x}, outside 0 .. {op.result.bound:#x}")
                self.values[op.result] = number

    def get(self, operand: Operand | Entry) -> int:
        if isinstance(operand, Constant):
            return operand.number
        if isinstance(operand, Entry):
            return operand.table.entries[sum(map(self.get, operand.indices))]
        return (self.values[operand.value] >> self.bits * operand.start) % (1 << self.bits * operand.words)

    def total(self, terms: Sequence[ops.Term]) -> int:
        return sum(
            (-1 if t.negative else 1) * self.get(t.x) * (1 if t.y is None else self.get(t.y)) << self.bits * t.offset
            for t in terms
        )

    def join(self, words: Sequence[int]) -> int:
        return sum(word << self.bits * i for i, word in enumerate(words))

    def compute(self, op: ops.Computation | ops.Load) -> int:
        get = self.get
        match op:
            case ops.Load(result, place):
                start = place.offset + place.stride * self.loop_pass
                assert 0 <= start <= place.buffer.words - result.words
                return self.join(self.memory[place.buffer][start : start + result.words])
            case ops.Sum(result, terms, wraps):
                return self.total(terms) % (1 << self.bits * result.words) if wraps else self.total(terms)
            case ops.Montgomery(_, terms, modulus, steps):
                total, radix = self.total(terms), 1 << self.bits * steps
                return (total + -total * pow(modulus.number, -1, radix) % radix * modulus.number) // radix
            case ops.ConditionalSubtract(_, x, modulus):
                return get(x) - modulus.number * (get(x) >= modulus.number)
            case ops.ModularDifference(_, x, y, modulus):
                return get(x) - get(y) + modulus.number * (get(x) < get(y))
            case ops.Select(_, flag, if_zero, if_one):
                return get((if_zero, if_one)[get(flag)])
            case ops.IsZero(_, x):
                return int(get(x) == 0)
            case ops.Xor(_, pieces):
                return reduce(xor, ((get(p.source) >> p.start) % (1 << p.width) << p.at for p in pieces))
            case ops.Carryless(_, x, y):
                return gf2.multiply(get(x), get(y))
            case ops.Spread(_, x):
                return gf2.square(get(x))
            case ops.Linear(_, x, table):
                return reduce(xor, (entry for i, entry in enumerate(table.entries) if get(x) >> i & 1), 0)
            case ops.Remainder(_, x, divisor):
                return get(x) % divisor.number
            case ops.Divsteps(_, zeta, f, g, steps):
                half = 1 << self.bits * zeta.words - 1
                *matrix, new_zeta = divsteps((get(zeta) ^ half) - half, get(f), get(g), steps)
                return self.join([*(entry + (1 << steps) for entry in matrix), new_zeta % (2 * half)])
