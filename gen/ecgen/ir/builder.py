"""Builds a kernel, deriving each value's bound."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ecgen.ir import ops
from ecgen.ir.ops import Op, Piece, Term
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer, Constant, Entry, Operand, Place, Span, Table, Value, words_for


@dataclass(frozen=True)
class Index:
    """first + step * i, in pass i of a loop. Unrolled, the step is 0."""

    first: int
    step: int = 0

    def __add__(self, amount: int) -> "Index":
        return Index(self.first + amount, self.step)

    def __mul__(self, factor: int) -> "Index":
        return Index(self.first * factor, self.step * factor)


def _ones(bits: int) -> int:
    return (1 << bits) - 1


class Builder:
    def __init__(self, word_bits: int, parameters: Sequence[Buffer], looped: bool = False) -> None:
        self.word_bits, self.parameters, self.looped = word_bits, tuple(parameters), looped
        self._scratch: list[Buffer] = []
        self._ops: list[Op] = []
        self._uses: Counter[str] = Counter(buffer.name for buffer in parameters)

    def finish(self, name: str, *contract: str, facts: Mapping[str, object] | None = None) -> Kernel:
        scratch = tuple(self._scratch)
        return Kernel(
            name, contract, self.word_bits, self.parameters, scratch, _live(self._ops), self.looped, facts or {}
        )

    def note(self, text: str) -> None:
        self._ops.append(ops.Note(text))

    def each(self, count: int, looped: bool | None = None) -> Iterator[Index]:
        """Walks 0 .. count - 1: once for each index, or once in all as the body of a loop."""
        if count < 2 or not (self.looped if looped is None else looped):
            yield from map(Index, range(count))
            return
        outer, self._ops = self._ops, []
        yield Index(0, 1)
        assert not any(isinstance(op, ops.Repeat) for op in self._ops), "loops do not nest"
        self._ops = [*outer, ops.Repeat(count, _live(self._ops))]

    def constant(self, number: int) -> Constant:
        assert number >= 0
        return Constant(number, words_for(number, self.word_bits))

    def scratch(self, name: str, words: int) -> Buffer:
        self._scratch.append(Buffer(self._unique(name), "word", words, writes=True, scratch=True))
        return self._scratch[-1]

    def load(self, buffer: Buffer, bound: int, offset: Index | int = 0, name: str | None = None) -> Span:
        place = _place(buffer, offset)
        value = self._value(name or f"{buffer.name}_in", bound)
        assert place.offset + value.words <= buffer.words
        return self._emit(ops.Load(value, place))

    def reload(self, x: Span) -> Span:
        """A value that was loaded, read again, so that nothing made from the first reading has to be kept."""
        assert not any(isinstance(op, ops.Store) for op in self._ops)
        (place,) = (op.place for op in self._ops if isinstance(op, ops.Load) and op.result is x.value)
        return self._emit(ops.Load(self._value(x.value.name, x.value.bound), place))

    def store(self, buffer: Buffer, source: Operand, offset: Index | int = 0, words: int | None = None) -> None:
        words = buffer.words if words is None else words
        assert source.bound.bit_length() <= words * self.word_bits
        if isinstance(source, Span):
            source = source.part(0, words)
        self._ops.append(ops.Store(_place(buffer, offset), source, words))

    def writable(self, x: Span) -> Buffer:
        """A scratch buffer that holds x, to be changed: the one that x has just come from, or a new one."""
        match self._ops[-1:]:
            case [ops.Load(value, Place(source, 0, 0))] if x == Span(value, 0, value.words):
                if source.scratch:
                    return source
                copy = self.scratch(f"{source.name}_copy", x.words)
                for index in self.each(x.words):
                    self.store(copy, self.load(source, _ones(self.word_bits), index, "word"), index, 1)
                return copy
        kept = self.scratch(f"{x.value.name}_kept", x.words)
        self.store(kept, x)
        return kept

    def sum(self, name: str, terms: Iterable[Term], *, bound: int | None = None, words: int | None = None) -> Span:
        """`bound` states what intervals cannot see, and that the sum is not negative; `words` makes it wrap."""
        kept = tuple(term for term in terms if self._largest(term))
        low = sum(self._smallest(t) if not t.negative else -self._largest(t) for t in kept)
        high = sum(self._largest(t) if not t.negative else -self._smallest(t) for t in kept)
        if words is not None:
            full = _ones(words * self.word_bits)
            wraps = low < 0 or high > full
            limit = bound if bound is not None else full if wraps else high
            value = self._value(name, limit)
            return self._emit(ops.Sum(value, tuple(t for t in kept if t.offset < value.words), wraps))
        assert low >= 0 or bound is not None, f"{name} may be negative"
        return self._emit(ops.Sum(self._value(name, high if bound is None else min(bound, high)), kept))

    def times(self, x: Operand | Entry, factor: int, offset: int = 0) -> list[Term]:
        """Terms for factor * x, where additions stand in for the smallest multiplications."""
        if factor <= 2:
            return [Term(x, None, offset)] * factor
        zeros = ((factor & -factor).bit_length() - 1) // self.word_bits
        factor >>= zeros * self.word_bits
        return [Term(x, self.constant(factor) if factor > 1 else None, offset + zeros)]

    def montgomery(self, name: str, terms: Iterable[Term], modulus: int, steps: int, bound: int | None = None) -> Span:
        kept, shift = tuple(terms), steps * self.word_bits
        high = sum(map(self._largest, kept)) + _ones(shift) * modulus >> shift
        value = self._value(name, high if bound is None else min(bound, high))
        return self._emit(ops.Montgomery(value, kept, self.constant(modulus), steps))

    def conditional_subtract(self, name: str, x: Span, modulus: int) -> Span:
        if x.bound < modulus:
            return x
        value = self._value(name, max(modulus - 1, x.bound - modulus))
        return self._emit(ops.ConditionalSubtract(value, x, self.constant(modulus)))

    def modular_difference(self, name: str, x: Operand, y: Span, modulus: int) -> Span:
        assert y.bound <= modulus
        value = self._value(name, max(x.bound, modulus - 1))
        return self._emit(ops.ModularDifference(value, x, y, self.constant(modulus)))

    def select(self, name: str, flag: Span, if_zero: Operand, if_one: Operand) -> Span:
        assert flag.bound == 1
        return self._emit(ops.Select(self._value(name, max(if_zero.bound, if_one.bound)), flag, if_zero, if_one))

    def is_zero(self, name: str, x: Span) -> Span:
        return self._emit(ops.IsZero(self._value(name, 1), x))

    def xor(self, name: str, pieces: Iterable[Piece]) -> Span:
        clipped = (replace(p, width=min(p.width, p.source.bound.bit_length() - p.start)) for p in pieces)
        kept = tuple(piece for piece in clipped if piece.width > 0)
        return self._emit(ops.Xor(self._value(name, _ones(max(p.at + p.width for p in kept))), kept))

    def bits(self, name: str, x: Span, start: int, width: int | None = None, at: int = 0) -> Span:
        """A bit field of an integer, with no operation where it is whole words."""
        available = x.bound.bit_length() - start
        width = available if width is None else min(width, available)
        assert width > 0
        size = self.word_bits
        if at == 0 and start % size == 0 and (width == available or width % size == 0):
            return x.part(start // size, -(-width // size))
        value = self._value(name, min(x.bound >> start, _ones(width)) << at)
        return self._emit(ops.Xor(value, (Piece(x, start, width, at),)))

    def carryless(self, name: str, x: Operand, y: Span, method: str) -> Span:
        value = self._value(name, _ones(x.bound.bit_length() + y.bound.bit_length() - 1))
        return self._emit(ops.Carryless(value, x, y, method))

    def spread(self, name: str, x: Span) -> Span:
        return self._emit(ops.Spread(self._value(name, _ones(2 * x.bound.bit_length() - 1)), x))

    def linear(self, name: str, x: Span, table: Table) -> Span:
        assert x.bound.bit_length() <= len(table.entries)
        return self._emit(ops.Linear(self._value(name, _ones(max(table.entries).bit_length())), x, table))

    def remainder(self, name: str, x: Span, divisor: int) -> Span:
        assert x.bound // divisor >> self.word_bits == 0
        return self._emit(ops.Remainder(self._value(name, divisor - 1), x, self.constant(divisor)))

    def divsteps(self, name: str, zeta: Span, f: Span, g: Span, steps: int) -> Span:
        value = self._value(name, _ones((4 + zeta.words) * self.word_bits))
        return self._emit(ops.Divsteps(value, zeta, f, g, steps))

    def _largest(self, term: Term) -> int:
        assert term.y is None or (isinstance(term.x, Span) and not term.negative)
        return term.x.bound * (1 if term.y is None else term.y.bound) << term.offset * self.word_bits

    def _smallest(self, term: Term) -> int:
        return self._largest(term) if isinstance(term.x, Constant) else 0

    def _unique(self, name: str) -> str:
        while True:
            self._uses[name] += 1
            if self._uses[name] == 1:
                return name
            name = f"{name}_{self._uses[name]}"

    def _value(self, name: str, bound: int) -> Value:
        return Value(self._unique(name), self.word_bits, words_for(bound, self.word_bits), bound)

    def _emit(self, op: ops.Computation | ops.Load) -> Span:
        self._ops.append(op)
        return Span(op.result, 0, op.result.words)


def whole(x: Span, at: int = 0) -> Piece:
    return Piece(x, 0, x.bound.bit_length(), at)


def _place(buffer: Buffer, offset: Index | int) -> Place:
    return Place(buffer, offset) if isinstance(offset, int) else Place(buffer, offset.first, offset.step)


def _live(sequence: Sequence[Op]) -> tuple[Op, ...]:
    needed: set[Value] = set()
    kept = []
    for op in reversed(sequence):
        if (result := ops.result_of(op)) is None or result in needed:
            needed.update(span.value for span in ops.spans_read(op))
            kept.append(op)
    return tuple(reversed(kept))
