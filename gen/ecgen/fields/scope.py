"""What an algorithm may assume about the machine, and how candidates are compared."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ecgen.errors import UnfitError
from ecgen.ir.routine import AlmostInverse, Kernel, Routine
from ecgen.model.option import Options

_T = TypeVar("_T")
_GCD_STEPS_A_BIT = 2  # at most
_CYCLES_AN_EXCESS_BYTE = 1000


@dataclass(frozen=True)
class Price:
    cycles: int
    size: int
    table_bytes: int = 0


@dataclass(frozen=True)
class Scope:
    word_bits: int
    options: Options
    word_products: tuple[str, ...]
    dividend_words: int
    unroll_limit: int
    price: Callable[[Kernel], Price]
    kernel_bytes: int | None = None
    bit_matrices: bool = False
    static_frames: bool = False
    splits_products: bool = False
    splits_by_differences: bool = False
    divsteps_run: int = 1
    fills_divsteps: bool = False

    def wish(self, key: str) -> str | None:
        """What the user asked for; None for auto."""
        return None if self.options[key] == "auto" else self.options[key]

    def refuse(self, key: str, reason: str) -> UnfitError:
        setting = self.options.changed.get(key)
        origin = f"{setting.origin}: " if setting else ""
        return UnfitError(f"{origin}{key}={self.options[key]} does not suit this build: {reason}", key)

    @property
    def wants_karatsuba(self) -> bool:
        return self.wish("multiply") == "karatsuba" or bool(self.wish("karatsuba_depth"))

    def loops(self, word_products: int) -> bool:
        """Whether a multiply of this many word products gets loops. Asking for Karatsuba asks for straight code."""
        if self.wants_karatsuba:
            if self.options.looped:
                raise self.refuse("variant", "Karatsuba's code is unrolled")
            return False
        return self.options.looped or word_products > self.unroll_limit

    def karatsuba_depths(self, limbs: int, worthwhile: int) -> list[int]:
        """The depths to try on operands of `limbs`; auto splits nothing smaller than `worthwhile` limbs."""
        multiply, depth = self.wish("multiply"), self.wish("karatsuba_depth")
        if depth and multiply not in (None, "karatsuba"):
            raise self.refuse("karatsuba_depth", f"multiply is {multiply}")
        if depth:
            if 1 < limbs < 2 ** int(depth):
                raise self.refuse("karatsuba_depth", f"{limbs} limbs cannot be halved that often")
            return [int(depth)]
        deep = [depth for depth in (1, 2, 3) if limbs >= worthwhile << depth - 1]
        return [0, *deep] if multiply is None else (deep or [1]) if multiply == "karatsuba" else [0]

    def cost(self, weighted: Iterable[tuple[int, Kernel]]) -> int:
        """Bytes for the looped variant, else weighted cycles."""
        prices = [(weight, kernel, self.price(kernel)) for weight, kernel in weighted]
        tables = {table.name: table for _, kernel, _ in prices for table in kernel.tables}
        table_bytes = sum(len(t.entries) * t.entry_words * self.word_bits // 8 for t in tables.values())
        table_bytes += max(price.table_bytes for _, _, price in prices)
        if table_bytes > self.options.number("field_tables"):
            raise self.refuse("field_tables", f"the method needs {table_bytes} bytes")
        if self.options.looped:
            return table_bytes + sum(price.size for _, _, price in prices)
        excess = sum(max(0, price.size - (self.kernel_bytes or price.size)) for _, _, price in prices)
        return sum(weight * price.cycles for weight, _, price in prices) + excess * _CYCLES_AN_EXCESS_BYTE

    def cycles(self, routine: Routine, find: Callable[[str], Routine]) -> int:
        if isinstance(routine, Kernel):
            return self.price(routine).cycles
        counts = Counter(call.routine for call in routine.calls())
        for step in routine.steps:
            if isinstance(step, AlmostInverse):
                counts[step.yardstick] += _GCD_STEPS_A_BIT * step.modulus.bit_length()
        return sum(count * self.cycles(find(name), find) for name, count in counts.items())


def cheapest(candidates: Iterable[Callable[[], _T]], cost: Callable[[_T], int]) -> _T:
    """The first of the cheapest. Candidates that do not fit are passed over; if none fits, the first one says why."""
    priced: list[tuple[int, _T]] = []
    refusals: list[UnfitError] = []
    for make in candidates:
        try:
            candidate = make()
            priced.append((cost(candidate), candidate))
        except UnfitError as refusal:
            refusals.append(refusal)
    if not priced:
        raise refusals[0]
    return min(priced, key=lambda pair: pair[0])[1]
