"""Carry chains: additions, subtractions, and the corrections by a modulus."""

from collections.abc import Sequence

from ecgen.targets.mcs51.code import Code, fresh, padded
from ecgen.targets.mcs51.instructions import Byte


def length(bound: int) -> int:
    return (bound.bit_length() + 7) // 8


def chain(code: Code, name: str, x: Sequence[Byte], y: Sequence[Byte], size: int) -> list[Byte]:
    """The low `size` bytes of x + y (addc) or x - y (subb). If y is not zero, C is left as the last byte set it."""
    x, y = padded(x, size), padded(y, size)
    result: list[Byte] = []
    for left, right in zip(x, y, strict=True):
        if right != 0 and (left != 0 or name == "subb"):
            break
        result.append(left if right == 0 else right)
    x, y = x[len(result) :], y[len(result) :]
    if not x:
        return result

    def propagate(code: Code) -> Sequence[Byte]:
        source, target = code.update(x, y)
        code.clear_carry()
        for left, right, out in code.walk(source, y, target):
            code.combine(name, left, right)
            code.store(out)
        return target

    return [*result, *code.cheapest_walk(len(x), propagate)]


def _add_masked(code: Code, x: Sequence[Byte], modulus: Sequence[Byte]) -> list[Byte]:
    """x + modulus if C is set, else x."""
    mask = code.mask_from_carry()

    def add(code: Code) -> list[Byte]:
        source, target = code.update(x)
        code.clear_carry()
        for byte, addend, out in code.walk(source, padded(modulus, len(x)), target):
            if addend in (0, 255):
                code.combine("addc", byte, mask if addend else 0)
            else:
                code.combine("anl", mask, addend)
                code.emit("addc", "a", byte)
            code.store(out)
        return list(target)

    return code.cheapest_walk(len(x), add)


def modular_difference(
    code: Code, x: Sequence[Byte], y: Sequence[Byte], modulus: Sequence[Byte], size: int
) -> list[Byte]:
    """x - y, plus the modulus if that is negative."""
    if all(byte == 0 for byte in y):
        return padded(x, size)
    difference = chain(code, "subb", x, y, max(len(x), len(y), size))
    return _add_masked(code, difference[:size], modulus)


def modular_byte_sum(code: Code, x: Byte, y: Byte, modulus: int, lift: int) -> list[Byte]:
    """A sum mod the modulus, given x + lift + y = that sum + 256 - modulus. x + lift fits a byte."""
    [total] = fresh(1)
    if lift:
        code.combine("add", x, lift)
        code.emit("add", "a", y)
    else:
        code.combine("add", x, y)
    code.store(total)
    # C is set if the sum reached the modulus. Then all ones and C add nothing; otherwise the modulus is added.
    code.emit("subb", "a", "acc")
    code.emit("orl", "a", modulus)
    code.emit("addc", "a", total)
    return [code.save()]
