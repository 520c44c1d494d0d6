"""Turns a kernel's limb operations into instructions."""

from collections import Counter
from collections.abc import Sequence

from ecgen.ir import ops
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Constant, Operand, Span, Value
from ecgen.targets.mcs51 import bits, chains, sums
from ecgen.targets.mcs51.buffers import Buffers
from ecgen.targets.mcs51.carryless import carryless
from ecgen.targets.mcs51.code import Code, padded
from ecgen.targets.mcs51.divsteps import divsteps
from ecgen.targets.mcs51.instructions import Block, Byte, Cell, Instruction, instruction
from ecgen.targets.mcs51.schedule import schedule
from ecgen.targets.shared.lifetimes import Lifetimes


def lower(kernel: Kernel, byte_price: float) -> list[Instruction]:
    code = Code(byte_price)
    _Lowering(code, Buffers(code, kernel), kernel.ops).run()
    code.emit("ret")
    return code.lines


def _describe(value: Value) -> str:
    bits = value.bound.bit_length()
    return f"{value.name} <= {value.bound}" if bits <= 24 else f"{value.name} < 2^{bits}"


def _blocks(digits: Sequence[Byte]) -> set[Block]:
    return {byte.block for byte in digits if isinstance(byte, Cell)}


class _Lowering:
    def __init__(self, code: Code, buffers: Buffers, block: Sequence[ops.Op]) -> None:
        self.code, self.buffers, self.block = code, buffers, schedule(block)
        self.lifetimes = Lifetimes(self.block)
        self.values: dict[Value, list[Byte]] = {}
        self.needed_until = dict.fromkeys(buffers.scratch.values(), len(self.block))

    def read(self, operand: Operand) -> list[Byte]:
        if isinstance(operand, Constant):
            return list(operand.number.to_bytes(operand.words, "little"))
        return self.values[operand.value][operand.start : operand.start + operand.words]

    def run(self) -> None:
        for position, op in enumerate(self.block):
            if isinstance(op, ops.Note):
                self.code.comment(op.text)
            elif isinstance(op, ops.Repeat):
                with self.buffers.repeat(op):
                    _Lowering(self.code, self.buffers, op.body).run()
            elif isinstance(op, ops.Store):
                self.buffers.store(op.place, padded(self.read(op.source), op.words))
            elif op.result not in self.values:
                self._define(position, op)

    def _define(self, position: int, op: ops.Computation | ops.Load) -> None:
        readers = Counter(block for span in ops.spans_read(op) for block in _blocks(self.read(span)))
        self.code.kept = frozenset(b for b, count in readers.items() if count > 1 or self.needed_until[b] > position)
        fused = self._byte_sum(position)
        result = fused[0] if fused else op.result
        start = len(self.code.lines)
        digits = chains.modular_byte_sum(self.code, *fused[1:]) if fused else self._compute(op)
        if len(self.code.lines) > start:
            self.code.lines.insert(start, instruction(";", _describe(result)))
        self.values[result] = digits = padded(digits, result.words)
        for block in _blocks(digits):
            self.needed_until[block] = max(self.needed_until.get(block, 0), self.lifetimes.last_use[result])

    def _byte_sum(self, position: int) -> tuple[Value, Byte, Byte, int, int] | None:
        """The result, and `modular_byte_sum`'s arguments, if two bytes are added here only to be reduced next."""
        match self.block[position : position + 2]:
            case [
                ops.Sum(
                    total,
                    (
                        ops.Term(Span(words=1) as x, None, 0, False),
                        ops.Term(Span(words=1) as y, None, 0, False),
                        *rest,
                    ),
                    False,
                ),
                ops.ConditionalSubtract(result, reduced, Constant(modulus, 1)),
            ] if reduced == Span(total, 0, total.words) and self.lifetimes.last_use[total] == position + 1:
                x, y = sorted((x, y), key=lambda span: span.bound >= modulus)
                if rest == [ops.Term(Constant(256 - modulus, 1), negative=True)]:
                    return result, self.read(x)[0], self.read(y)[0], modulus, 0
                if not rest and x.bound < modulus:
                    return result, self.read(x)[0], self.read(y)[0], modulus, 256 - modulus
        return None

    def _load(self, op: ops.Load) -> list[Byte]:
        buffer, size = op.place.buffer, op.result.words
        # A view could outlive the value, in a result that shares its bytes: so only where nothing is stored later.
        later = self.block[self.lifetimes.defined[op.result] :]
        written = any(isinstance(other, ops.Store) and other.place.buffer == buffer for other in later)
        if buffer.scratch and not op.place.stride and not written:
            return self.buffers.view(op.place, size)
        return self.buffers.load(op.place, size)

    def _compute(self, op: ops.Computation | ops.Load) -> Sequence[Byte]:
        code, read, size = self.code, self.read, op.result.words
        match op:
            case ops.Load():
                return self._load(op)
            case ops.Sum():
                return sums.lower_sum(code, op, read)
            case ops.Montgomery():
                return sums.lower_montgomery(code, op, read)
            case ops.ConditionalSubtract(_, x, modulus):
                return chains.modular_difference(code, read(x), read(modulus), read(modulus), size)
            case ops.ModularDifference(_, x, y, modulus):
                return chains.modular_difference(code, read(x), read(y), read(modulus), size)
            case ops.Select(_, flag, if_zero, if_one):
                return bits.select(code, read(flag)[0], padded(read(if_zero), size), padded(read(if_one), size))
            case ops.IsZero(_, x):
                return bits.is_zero(code, read(x))
            case ops.Xor():
                return bits.xor(code, op, read)
            case ops.Carryless(_, x, y, method):
                return carryless(code, read(x), x.bound.bit_length(), read(y), method, size)
            case ops.Linear():
                raise NotImplementedError("this back end has no bit matrices")
            case ops.Spread(_, x):
                return bits.spread(code, read(x))
            case ops.Divsteps(_, zeta, f, g, steps):
                return divsteps(code, read(zeta), read(f)[0], read(g)[0], steps)
            case ops.Remainder():
                raise AssertionError("DIV divides only a byte, so the target offers no remainder")
