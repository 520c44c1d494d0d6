"""Integer products: straight-line by columns, or a loop over rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ecgen.targets.mcs51.chains import chain, length
from ecgen.targets.mcs51.code import Code, fresh, padded, temporary
from ecgen.targets.mcs51.instructions import Byte, Cell, Pointer


@dataclass(frozen=True)
class Item:
    """x * y, or x alone, counted `times` in a column. The bound is for once."""

    x: Byte
    y: Byte | None
    bound: int
    times: int = 1


@dataclass(frozen=True)
class Modulus:
    digits: Sequence[int]
    inverse: int  # -1 / modulus mod 256
    steps: int


@dataclass
class _Column:
    """A running sum, whose lowest byte belongs to the current column."""

    code: Code
    room: int
    digits: list[Byte] = field(default_factory=list)
    bound: int = 0

    def add(self, item: Item) -> None:
        addend: list[Byte | str] = [item.x]
        if item.y is not None:
            self.code.multiply(item.x, item.y)
            addend = [self.code.save(), "b"]
            del addend[length(item.bound) :]
        for _ in range(item.times):
            self.bound += item.bound
            self._absorb(addend, min(self.room, length(self.bound)))

    def _absorb(self, addend: Sequence[Byte | str], size: int) -> None:
        code, carrying = self.code, False
        self.digits = padded(self.digits, size)
        for i, (old, new) in enumerate(zip(self.digits, [*addend, *[0] * size], strict=False)):
            if carrying or (old != 0 and new != 0):
                code.combine("addc" if carrying else "add", old, new)
                self.digits[i], carrying = code.save(), True
            elif isinstance(new, str):
                [self.digits[i]] = fresh(1)
                code.emit("mov", self.digits[i], new)
            elif new != 0:
                self.digits[i] = new

    def shift(self) -> Byte:
        lowest, *self.digits = self.digits or [0]
        self.bound, self.room = self.bound >> 8, self.room - 1
        return lowest


def by_columns(code: Code, columns: Sequence[Sequence[Item]], modulus: Modulus | None = None) -> list[Byte]:
    """The sum's bytes, one a column. With a modulus, the multiple of it that clears the first bytes is added too."""
    pending = [list(column) for column in columns]
    running = _Column(code, len(columns))
    result = []
    for k, column in enumerate(pending):
        for item in column:
            running.add(item)
        if modulus and k < modulus.steps and running.digits and running.digits[0] != 0:
            quotient = running.digits[0]
            if modulus.inverse != 1:
                code.multiply(quotient, modulus.inverse)
                quotient = code.save()
            multiples = [Item(quotient, None if digit == 1 else digit, 255 * digit) for digit in modulus.digits]
            running.add(multiples[0])
            for later, item in zip(pending[k + 1 :], multiples[1:], strict=False):
                later += [item] * (item.bound > 0)
        result.append(running.shift())
    return result


def single_row(code: Code, x: Sequence[Byte], multiplier: Byte) -> list[Byte]:
    """x * multiplier."""
    product, carry = fresh(len(x) + 1), temporary()
    if isinstance(multiplier, Cell):
        original, multiplier = multiplier, temporary()
        code.move(multiplier, original)
    code.move(carry, 0)
    for byte, out in code.walk(x, product[:-1]):
        code.multiply(byte, multiplier)
        code.emit("add", "a", carry)
        code.store(out)
        code.combine("addc", 0, "b")
        code.store(carry)
    code.move(product[-1], carry)
    return list(product)


def _add_row(code: Code, total: Pointer, x: Sequence[Byte], multiplier: Cell) -> Cell:
    """Adds x * multiplier to the bytes at `total`, which ends up past them, and returns the byte carried out."""
    carry = temporary()
    code.move(carry, 0)
    for (byte,) in code.walk(x, busy=["r0"]):
        if byte == 0:
            code.combine("add", carry, total)
        else:
            code.multiply(byte, multiplier)
            code.emit("add", "a", carry)
            code.emit("xch", "a", "b")
            code.emit("addc", "a", 0)
            code.emit("xch", "a", "b")
            code.emit("add", "a", total)
        code.store(total)
        code.combine("addc", 0, 0 if byte == 0 else "b")
        code.store(carry)
        code.emit("step", total, 1)
    return carry


def by_rows(code: Code, x: Sequence[Byte], y: Sequence[Byte]) -> list[Byte]:
    """x * y, in one pass for each byte of y."""
    if len(y) == 1:
        return single_row(code, x, y[0])
    scanned = code.together(y)
    product, multiplier = fresh(len(x) + len(y)), temporary()
    code.cheapest_walk(len(x), lambda code: code.copy(product[: len(x)], [0] * len(x)))
    next_byte, row = code.point(scanned[0], None), code.point(product[0], None)
    with code.loop(len(y)):
        code.move(multiplier, next_byte)
        total = code.follow(row)
        code.move(total, _add_row(code, total, x, multiplier))
        code.emit("step", next_byte, 1)
        code.emit("step", row, 1)
    return list(product)


def montgomery_step(code: Code, number: Sequence[Byte], modulus: Modulus) -> list[Byte]:
    """(number + q * modulus) / 256, a byte shorter. Straight code, which needs no pointer and so no run of bytes."""
    code.multiply(number[0], modulus.inverse)
    quotient, result = code.save(), list[Byte]()
    carry: Byte = 0
    for byte, digit in zip(number, modulus.digits, strict=False):
        code.multiply(quotient, digit)
        code.emit("add", "a", carry)
        code.emit("xch", "a", "b")
        code.emit("addc", "a", 0)
        high = code.save()
        code.combine("add", byte, "b")
        result.append(code.save())
        code.combine("addc", high, 0)
        carry = code.save()
    return [*result[1:], *chain(code, "addc", number[len(result) :], [carry], len(number) - len(result))]


def montgomery_by_rows(code: Code, number: Sequence[Byte], modulus: Modulus, size: int) -> list[Byte]:
    """The low `size` bytes of (number + q * modulus) / 256^steps."""
    width, remaining = len(modulus.digits), modulus.steps
    while remaining:
        # A row's carry waits in the byte that the row cleared. It lies `width` higher, so no quotient here needs it.
        steps = min(remaining, width)
        remaining -= steps
        low = padded(number, steps + width - 1) + list(number[steps + width - 1 : steps + width])
        rest = number[len(low) :]
        if any(isinstance(byte, Cell) and byte.block in code.kept for byte in low):
            own = fresh(len(low))
            code.cheapest_walk(len(low), lambda code: code.copy(own, low))  # noqa: B023
        else:
            own = code.together(low)
        row, quotient = code.point(own[0], None), temporary()
        with code.loop(steps):
            total = code.follow(row)
            code.load(total)
            if modulus.inverse != 1:
                code.emit("mov", "b", modulus.inverse)
                code.emit("mul", "ab")
            code.store(quotient)
            code.move(row, _add_row(code, total, modulus.digits, quotient))
            code.emit("step", row, 1)
        carries: list[Byte] = [*[0] * (width - steps), *own[:steps]]
        number = chain(code, "addc", [*own[steps:], *rest], carries, size + remaining)
    return list(number)
