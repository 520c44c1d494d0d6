"""Sums of products, spans and table entries, and Montgomery's reduction of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ecgen.ir.ops import Montgomery, Sum, Term
from ecgen.ir.values import Constant, Entry, Operand
from ecgen.targets.mcs51 import products
from ecgen.targets.mcs51.chains import chain, length
from ecgen.targets.mcs51.code import SHORTEST_LOOP, Code, padded, with_loops
from ecgen.targets.mcs51.instructions import Byte
from ecgen.targets.mcs51.lookups import look_up
from ecgen.targets.shared import walk

Reader = Callable[[Operand], list[Byte]]
_MOST_UNROLLED_PRODUCTS = 300


@dataclass
class _Total:
    """A number modulo 256^size."""

    code: Code
    size: int
    digits: list[Byte]
    bound: int

    def add(self, digits: Sequence[Byte], bound: int) -> None:
        self.bound += bound
        self.digits = chain(self.code, "addc", self.digits, digits, min(self.size, length(self.bound)))

    def subtract(self, digits: Sequence[Byte]) -> None:
        self.digits = chain(self.code, "subb", self.digits, digits, self.size)


def _layers(terms: Sequence[Term], read: Reader, size: int) -> list[tuple[list[Byte], int]]:
    """Packs spans that do not overlap into one number, with its bound, so that one carry chain takes them all."""
    layers: list[tuple[list[Byte], int]] = []
    for term in sorted(terms, key=lambda term: term.offset):
        assert not isinstance(term.x, Entry)
        index = next((i for i, (digits, _) in enumerate(layers) if len(digits) <= term.offset), len(layers))
        if index == len(layers):
            layers.append(([], 0))
        digits, bound = layers[index]
        joined = padded(digits, term.offset) + read(term.x)[: length(term.x.bound)]
        layers[index] = joined[:size], bound + (term.x.bound << 8 * term.offset)
    return sorted(layers, key=lambda layer: -len(layer[0]))


def _columns(terms: Sequence[Term], read: Reader, size: int) -> list[list[products.Item]]:
    def byte(limb: walk.Limb | walk.EntryWord) -> Byte:
        assert not isinstance(limb, walk.EntryWord)
        return limb if isinstance(limb, int) else read(limb)[0]

    return [
        [products.Item(byte(p.x), byte(p.y), p.bound >> p.doubled, 1 + p.doubled) for p in column.products]
        + [products.Item(byte(limb), None, walk.bound_of(limb)) for limb in column.added]
        for column in walk.columns(terms, size, 8)
    ]


def _bound(term: Term) -> int:
    return term.x.bound * (term.y.bound if term.y else 1) << 8 * term.offset


def _count_products(terms: Sequence[Term]) -> int:
    return sum(term.x.words * term.y.words for term in terms if term.y)


def _add_by_columns(code: Code, terms: Sequence[Term], read: Reader, size: int) -> _Total:
    bound = sum(map(_bound, terms))
    return _Total(code, size, products.by_columns(code, _columns(terms, read, min(size, length(bound)))), bound)


def _add_by_rows(code: Code, terms: Sequence[Term], read: Reader, size: int) -> _Total:
    total = _Total(code, size, [], 0)
    for term in terms:
        assert term.y and not isinstance(term.x, Entry)
        x, y = (read(operand)[: size - term.offset] for operand in (term.x, term.y))
        # Only the inner walk can read a constant from ROM.
        if len(x) < len(y) or (isinstance(term.y, Constant) and len(y) >= SHORTEST_LOOP):
            x, y = y, x
        total.add([*[0] * term.offset, *products.by_rows(code, x, y)], _bound(term))
    return total


def _total(code: Code, terms: Sequence[Term], read: Reader, size: int) -> list[Byte]:
    total = _Total(code, size, [], 0)
    if multiplied := [term for term in terms if term.y and term.offset < size]:
        methods = [lambda code: _add_by_columns(code, multiplied, read, size)]
        if any(term.y and max(term.x.words, term.y.words) >= SHORTEST_LOOP for term in multiplied):
            methods = methods * (_count_products(multiplied) <= _MOST_UNROLLED_PRODUCTS) + [
                with_loops(loops, lambda code: _add_by_rows(code, multiplied, read, size)) for loops in (False, True)
            ]
        total = code.cheapest(*methods)
        total.code = code
    # Subtractions come last, so that the bound holds until then.
    for negative in (False, True):
        plain = [term for term in terms if not term.y and term.negative == negative]
        for digits, bound in _layers([term for term in plain if not isinstance(term.x, Entry)], read, size):
            total.subtract(digits) if negative else total.add(digits, bound)
        for term in plain:
            if isinstance(term.x, Entry):
                digits = [*[0] * term.offset, *look_up(code, term.x.table, [read(index) for index in term.x.indices])]
                total.subtract(digits) if negative else total.add(digits, _bound(term))
    return padded(total.digits, size)


def lower_sum(code: Code, op: Sum, read: Reader) -> list[Byte]:
    return _total(code, op.terms, read, op.result.words)


def lower_montgomery(code: Code, op: Montgomery, read: Reader) -> list[Byte]:
    modulus = products.Modulus(op.modulus.number.to_bytes(op.modulus.words, "little"), op.inverse, op.steps)
    size = op.steps + op.result.words

    def by_columns(code: Code) -> list[Byte]:
        return products.by_columns(code, _columns(op.terms, read, size), modulus)[op.steps :]

    def by_rows(code: Code) -> list[Byte]:
        number = _total(code, op.terms, read, min(size, length(sum(map(_bound, op.terms)))))
        methods = (
            with_loops(loops, lambda code: products.montgomery_by_rows(code, number, modulus, op.result.words))
            for loops in (False, True)
        )
        return code.cheapest(*methods)

    def by_one_row(code: Code) -> list[Byte]:
        number = _total(code, op.terms, read, min(size, length(sum(map(_bound, op.terms)))))
        return products.montgomery_step(code, padded(number, size), modulus)

    few = _count_products(op.terms) + op.steps * op.modulus.words <= _MOST_UNROLLED_PRODUCTS
    plain = not any(isinstance(term.x, Entry) for term in op.terms)
    methods = [by_columns] * (few and plain) + [by_rows] * (op.modulus.words >= SHORTEST_LOOP)
    methods += [by_one_row] * (op.steps == 1 and SHORTEST_LOOP <= op.modulus.words < size)
    return code.cheapest(*methods or [by_rows])
