"""Lookups in constant tables: their ranges, and formulas that are checked against every entry an index can reach."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from ecgen_verify.algebra.bounds import nearby_range
from ecgen_verify.algebra.model import Group, Model
from ecgen_verify.algebra.polynomial import Monomial, Poly, accumulate, combine, multiply
from ecgen_verify.algebra.rewriting import Rewriting
from ecgen_verify.algebra.system import System
from ecgen_verify.graph import Table

INDEX_STEPS = 40
MOST_ENTRIES = 1 << 17

_Terms = tuple[tuple[Monomial, int], ...]


class _Column(NamedTuple):
    """Some bits of the entries at start + stride * j, for j in `reach`."""

    table: Table
    start: int
    stride: int
    reach: range
    low: int
    width: int


@lru_cache(maxsize=256)
def _numbers(column: _Column) -> list[int]:
    entries = column.table.constants or ()
    places = (column.start + column.stride * j for j in column.reach)
    return [((entries[i] or 0 if 0 <= i < len(entries) else 0) >> column.low) % (1 << column.width) for i in places]


@lru_cache(maxsize=256)
def _quadratic(columns: tuple[tuple[_Column, int], ...], modulus: int) -> tuple[int, int, int] | None:
    """c0, c1 and c2 such that the weighted sum of the columns is c0 + c1 * j + c2 * j^2 at every j."""
    reach = columns[0][0].reach
    scaled = ([weight * number for number in _numbers(column)] for column, weight in columns)
    values = list(map(sum, zip(*scaled, strict=True)))
    y0, y1, y2 = (*values, 0, 0)[:3]
    c2 = (y2 - 2 * y1 + y0) * pow(2, -1, modulus)
    c1 = y1 - y0 - c2 * (2 * reach[0] + 1)
    c0 = y0 - c1 * reach[0] - c2 * reach[0] ** 2
    fits = all((c0 + (c1 + c2 * j) * j - value) % modulus == 0 for j, value in zip(reach, values, strict=True))
    return (c0, c1, c2) if fits else None


class Tables:
    def __init__(self, model: Model, modulus: int) -> None:
        self.model, self.modulus = model, modulus
        self.residues: dict[int, Poly] = {}  # for a reduced value, what it is congruent to
        self._pieces: dict[int, tuple[_Terms, _Column]] = {}  # each with its j

    def define(self, group: Group) -> None:
        table, system = group.node.table, self.model.system
        if table is None or table.constants is None:
            return
        index = self._unaddressed(group.operands[0])
        start = index.pop((), 0)
        stride = gcd(*index.values()) or 1
        index = {monomial: coefficient // stride for monomial, coefficient in index.items()}
        (low, high), (first, last) = nearby_range(system, index), nearby_range(system, group.operands[0])
        low, high = max(low, -((start - first) // stride)), min(high, (last - start) // stride)
        if high - low >= MOST_ENTRIES:
            return
        for piece in group.pieces:
            column = _Column(table, start, stride, range(low, high + 1), *self.model.spans[piece][1:])
            self._pieces[piece] = tuple(sorted(index.items())), column
            system.narrow(piece, min(_numbers(column)), max(_numbers(column)))

    def _unaddressed(self, index: Poly) -> Poly:
        """The index in terms of the oldest variables that give it whole coefficients."""
        rewriting, found = Rewriting(self.model.system, index), dict(index)
        while rewriting.steps < INDEX_STEPS and rewriting.step():
            if not any(coefficient % rewriting.scale for coefficient in rewriting.terms.values()):
                found = {monomial: c // rewriting.scale for monomial, c in rewriting.terms.items()}
        return found

    def pinned(self, system: System, modulus: int) -> Iterator[Poly]:
        """Multiples of the modulus: a lookup that a case has fixed no longer occurs, but its formula still holds."""
        for piece in self._pieces:
            if system.is_fixed(piece) and (formula := self.expand({(piece,): 1}, modulus)) is not None:
                yield combine((1, formula), (-system.low[piece], {(): 1}))

    def expand(self, poly: Poly, modulus: int) -> Poly | None:
        """A congruent polynomial with formulas in place of lookups and residues, or None if none applies."""
        result = dict(poly)
        lookups: dict[tuple[_Terms, Monomial], list[tuple[_Column, Monomial]]] = defaultdict(list)
        for monomial in sorted(poly):
            for at, variable in enumerate(monomial):
                cofactor = monomial[:at] + monomial[at + 1 :]
                if variable in self._pieces:
                    terms, column = self._pieces[variable]
                    lookups[terms, cofactor].append((column, monomial))
                    break
                if variable in self.residues and modulus == self.modulus:
                    residue = multiply(self.residues[variable], {cofactor: 1})
                    accumulate(result, combine((1, residue), (-1, {monomial: 1})), poly[monomial])
                    break
        for (terms, cofactor), found in lookups.items():
            columns = tuple((column, poly[monomial]) for column, monomial in found)
            if len({column.reach for column, _ in columns}) == 1 and (fit := _quadratic(columns, modulus)):
                accumulate(result, {monomial: poly[monomial] for _, monomial in found}, -1)
                power: Poly = {cofactor: 1}
                for coefficient in fit:
                    accumulate(result, power, coefficient % modulus)
                    power = multiply(power, dict(terms))
        return None if result == poly else result
