"""Lowers operations on polynomials over GF(2) to XMM registers.

A polynomial is kept as the XOR of vectors at any word offsets. Those at odd offsets move into line only when a pair
of words is needed whole, so the middle terms of a product and the carries of a shift cost one shuffle a pair in all.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ecgen.ir import ops
from ecgen.ir.values import Constant, Operand, Place, Span, Value
from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import ONES, Address, Code, Virtual
from ecgen.targets.x86_64.forms import VECTOR
from ecgen.targets.x86_64.matrices import times_matrix

LOW, HIGH = ONES, ONES << 64
BOTH = LOW | HIGH


@dataclass(frozen=True)
class Part:
    """Some lanes of a vector, its low lane at word `offset`."""

    vector: Virtual
    offset: int
    lanes: int = BOTH


Polynomial = tuple[Part, ...]


def suits(op: ops.Op, pclmul: bool) -> bool:
    if isinstance(op, ops.Carryless):
        return pclmul and op.method == "native"
    if isinstance(op, ops.Spread):
        return pclmul
    return isinstance(op, ops.Load | ops.Store | ops.Note | ops.Xor | ops.Select | ops.Linear)


def _window(parts: Iterable[Part], start: int, words: int) -> Polynomial:
    """Words start .. start + words - 1, moved down to 0."""
    found = []
    for part in parts:
        offset = part.offset - start
        lanes = part.lanes & (LOW * (0 <= offset < words) | HIGH * (-1 <= offset < words - 1))
        if lanes & part.vector.bound:
            found.append(Part(part.vector, offset, lanes if part.vector.bound & ~lanes else BOTH))
    return tuple(found)


class VectorLowering:
    words_per_register = 2

    def __init__(self, code: Code) -> None:
        self.code = code
        self.values: dict[Value, Polynomial] = {}
        self._known: dict[tuple[object, ...], Virtual] = {}

    def forget(self) -> None:
        self.values.clear()
        self._known.clear()

    def fetch(self, place: Place, value: Value) -> list[Virtual]:
        return [
            self.code.fetch(
                Address(place.buffer, place.offset + i, place.stride, min(2, value.words - i)), BOTH, VECTOR
            )
            for i in range(0, value.words, 2)
        ]

    def define(self, value: Value, registers: Sequence[Virtual]) -> None:
        occupied = (1 << value.bound.bit_length()) - 1
        for i, vector in enumerate(registers):
            vector.bound &= occupied >> 128 * i
        self.values[value] = tuple(Part(vector, 2 * i) for i, vector in enumerate(registers))

    def registers(self, source: Operand, words: int) -> list[Virtual]:
        return [self._pair(self._polynomial(source), i) for i in range(0, words, 2)]

    def compute(self, op: ops.Computation) -> None:
        parts: list[Part] = []
        match op:
            case ops.Xor(_, pieces):
                parts = [part for piece in pieces for part in self._piece(piece)]
            case ops.Carryless(_, x, y):
                parts = self._product(x, y)
            case ops.Spread(_, x):
                for i, (vector, lane) in reversed(list(enumerate(self._lanes(x)))):
                    parts.append(Part(self._multiply(vector, lane, vector, lane), 2 * i))
            case ops.Linear(_, x, table):
                sums = times_matrix(self.code, self.registers(x, x.words), table)
                parts = [Part(total, 2 * i) for i, total in enumerate(sums)]
            case ops.Select(result, flag, if_zero, if_one):
                mask = self._mask(flag)
                pairs = zip(self.registers(if_zero, result.words), self.registers(if_one, result.words), strict=True)
                for i, (x0, x1) in enumerate(pairs):
                    change = self._xor([x0, x1])
                    parts.append(Part(self._xor([x0, self._emit(forms.PAND, change.bound, change, mask)]), 2 * i))
        groups: dict[tuple[int, int], list[Virtual]] = defaultdict(list)
        for part in _window(parts, 0, op.result.words):
            groups[part.offset, part.lanes].append(part.vector)
        self.values[op.result] = tuple(Part(self._xor(vectors), *key) for key, vectors in groups.items())

    def _piece(self, piece: ops.Piece) -> list[Part]:
        source, (words, shift) = self._polynomial(piece.source), divmod(piece.at - piece.start, 64)
        end = piece.start + piece.width
        if not shift and piece.start % 64 == 0 and (end % 64 == 0 or end >= piece.source.bound.bit_length()):
            kept = _window(source, piece.start // 64, -(-piece.width // 64))
            return [Part(part.vector, part.offset + piece.at // 64, part.lanes) for part in kept]
        # Bits below the start need no mask if they land below word 0.
        wanted = (1 << end) - (1 << piece.start if piece.at else 1)
        parts = []
        first = piece.start // 64
        for i in range(first - (first + piece.source.start) % 2, -(-end // 64), 2):
            vector, mask = self._pair(source, i), (wanted >> 64 * i if i >= 0 else wanted << 64) & BOTH
            if vector.bound & ~mask:
                vector = self._emit(forms.PAND, vector.bound & mask, vector, self.code.constant(mask, VECTOR))
            parts.append(Part(self._shift(vector, shift), i + words))
            if shift:
                parts.append(Part(self._shift(vector, shift - 64), i + words + 1))
        return parts

    def _shift(self, vector: Virtual, shift: int) -> Virtual:
        """Each lane by itself; a negative shift goes right."""
        if not shift:
            return vector
        lanes = [vector.bound >> at & ONES for at in (0, 64)]
        low, high = (lane << shift & ONES if shift > 0 else lane >> -shift for lane in lanes)
        return self._emit(forms.PSLLQ if shift > 0 else forms.PSRLQ, high << 64 | low, vector, number=abs(shift))

    def _product(self, x: Operand, y: Span) -> list[Part]:
        """Column by column, which keeps few sums alive; from the top, where a reduction starts."""
        left, right = self._lanes(x), self._lanes(y)
        parts = []
        for column in reversed(range(len(left) + len(right) - 1)):
            total = self.code.constant(0, VECTOR)
            for i in range(max(0, column - len(right) + 1), min(len(left), column + 1)):
                total = self._xor([total, self._multiply(*right[column - i], *left[i])])
            parts.append(Part(total, column))
        return parts

    def _multiply(self, x: Virtual, x_lane: int, y: Virtual, y_lane: int) -> Virtual:
        x_bits, y_bits = (x.bound >> 64 * x_lane & ONES).bit_length(), (y.bound >> 64 * y_lane & ONES).bit_length()
        bound = (1 << x_bits + y_bits - 1) - 1 if x_bits and y_bits else 0
        return self._emit(forms.PCLMULQDQ, bound, x, y, number=f"0x{y_lane}{x_lane}")

    def _lanes(self, operand: Operand) -> list[tuple[Virtual, int]]:
        """For each word, a vector and the lane of it that holds the word. The other lane may hold anything."""
        source = self._polynomial(operand)
        odd = operand.start % 2 if isinstance(operand, Span) else 0
        found = []
        for i in range(operand.words):
            lane = (i + odd) % 2
            alone = not 0 <= i + 1 - 2 * lane < operand.words
            found.append((self._pair(source, i - lane, (LOW, HIGH)[lane] if alone else BOTH), lane))
        return found

    def _pair(self, parts: Polynomial, start: int, needed: int = BOTH) -> Virtual:
        """Words `start` and `start + 1` in one vector. Only the `needed` lanes are right."""
        groups: dict[tuple[int, int], list[Virtual]] = defaultdict(list)
        for part in _window(parts, start, 2):
            lanes = (HIGH, part.lanes if needed & ~part.lanes else BOTH, LOW)[part.offset + 1]
            groups[part.offset, lanes].append(part.vector)
        sums = {key: self._xor(vectors) for key, vectors in groups.items()}
        below, above, low, high = (sums.get(key) for key in ((-1, HIGH), (1, LOW), (0, LOW), (0, HIGH)))
        vectors = [sums[0, BOTH]] if (0, BOTH) in sums else []
        if below or above:
            below, above = (vector or self.code.constant(0, VECTOR) for vector in (below, above))
            bound = (above.bound << 64 | below.bound >> 64) & BOTH
            # High lane, then low lane; twice over, so that it serves both halves of a YMM register too.
            vectors.append(self._emit(forms.SHUFPD, bound, below, above, number="0b0101"))
        for vector, lane in ((low, LOW), (high, HIGH)):
            if vector:
                vectors.append(self._emit(forms.PAND, vector.bound & lane, vector, self.code.constant(lane, VECTOR)))
        return self._xor(vectors)

    def _mask(self, flag: Span) -> Virtual:
        bit = self._emit(forms.PSHUFD, BOTH, self._pair(self._polynomial(flag), 0, LOW), number="0x44")
        return self._emit(forms.PSUBQ, BOTH, self.code.constant(0, VECTOR), bit)

    def _xor(self, vectors: Iterable[Virtual]) -> Virtual:
        """The earliest operands first, for the shortest chain."""
        waiting = [vector for vector in vectors if vector.bound]
        while len(waiting) > 1:
            x, y, *waiting = sorted(waiting, key=lambda vector: vector.ready)
            waiting.append(self._emit(forms.PXOR, x.bound | y.bound, x, y))
        return waiting[0] if waiting else self.code.constant(0, VECTOR)

    def _emit(self, form: forms.Form, bound: int, *inputs: Virtual, number: int | str | None = None) -> Virtual:
        if not bound:
            return self.code.constant(0, VECTOR)
        key = (form.mnemonic, number, frozenset(inputs) if form.commutes else inputs)
        if key not in self._known:
            self._known[key] = self.code.emit(form, *inputs, number=number, bound=bound, bank=VECTOR)
        return self._known[key]

    def _polynomial(self, operand: Operand) -> Polynomial:
        if isinstance(operand, Constant):
            pairs = range(0, operand.words, 2)
            return tuple(Part(self.code.constant(operand.number >> 64 * i & BOTH, VECTOR), i) for i in pairs)
        return _window(self.values[operand.value], operand.start, operand.words)
