"""The functions that compilers build in."""

from collections.abc import Callable
from functools import partial
from typing import Any

import z3

from ecgen_verify.functions.executor.terms import Number, Term, bits
from ecgen_verify.source.c.types import Integer, Type, Unmodelled, Vector

# From the types of the arguments to the type of the result, and what computes it. A vector is a tuple of its lanes.
Builtin = Callable[[list[Type]], tuple[Type, Callable[[list[Any]], Any]]]
Lanes = list[Term]


def _pick(lanes: tuple[Number, ...], indices: Any) -> tuple[Number, ...]:
    if not all(isinstance(index, int) and 0 <= index < len(lanes) for index in indices):
        raise Unmodelled("a shuffle by anything but the numbers of lanes")
    return tuple(lanes[index] for index in indices)


def _shuffle(kinds: list[Type]) -> tuple[Type, Callable[[list[Any]], Any]]:
    """GCC's, of two vectors by a third."""
    if len(kinds) != 3 or not isinstance(kinds[0], Vector) or not all(_is_like(kind, kinds[0]) for kind in kinds):
        raise Unmodelled("this use of __builtin_shuffle")
    return kinds[0], lambda arguments: _pick(arguments[0] + arguments[1], arguments[2])


def _shuffle_vector(kinds: list[Type]) -> tuple[Type, Callable[[list[Any]], Any]]:
    """Clang's, of two vectors by a list of numbers."""
    first = kinds[0] if kinds else None
    if not isinstance(first, Vector) or len(kinds) != 2 + first.count or not _is_like(kinds[1], first):
        raise Unmodelled("this use of __builtin_shufflevector")
    return first, lambda arguments: _pick(arguments[0] + arguments[1], arguments[2:])


def _is_like(kind: Type, other: Vector) -> bool:
    return isinstance(kind, Vector) and (kind.lane, kind.count) == (other.lane, other.count)


# x86's SHA-256 instructions, as Intel's manual defines them. Lane 0 is the lowest.

_FOUR_INTS = Vector(Integer(32, signed=True), 4, 16)


def _rotated(word: Term, *counts: int) -> Term:
    """The XOR of its rotations to the right."""
    total = z3.LShR(word, counts[0]) | (word << (32 - counts[0]))
    return total ^ _rotated(word, *counts[1:]) if counts[1:] else total


def _sha256_message1(a: Lanes, b: Lanes) -> Lanes:
    w = [*a, b[0]]
    return [w[i] + (_rotated(w[i + 1], 7, 18) ^ z3.LShR(w[i + 1], 3)) for i in range(4)]


def _sha256_message2(a: Lanes, b: Lanes) -> Lanes:
    w = b[2:]
    for partial_sum in a:
        w.append(partial_sum + (_rotated(w[-2], 17, 19) ^ z3.LShR(w[-2], 10)))
    return w[2:]


def _sha256_two_rounds(cdgh: Lanes, abef: Lanes, keyed: Lanes) -> Lanes:
    (h, g, d, c), (f, e, b, a) = cdgh, abef
    for word in keyed[:2]:
        shared = ((e & f) ^ (~e & g)) + _rotated(e, 6, 11, 25) + word + h
        first = shared + ((a & b) ^ (a & c) ^ (b & c)) + _rotated(a, 2, 13, 22)
        a, b, c, d, e, f, g, h = first, a, b, c, shared + d, e, f, g
    return [f, e, b, a]


def _on_four_ints(
    count: int, compute: Callable[..., Lanes], kinds: list[Type]
) -> tuple[Type, Callable[[list[Any]], Any]]:
    if len(kinds) != count or not all(_is_like(kind, _FOUR_INTS) for kind in kinds):
        raise Unmodelled("this use of a SHA instruction")
    return kinds[0], lambda arguments: tuple(compute(*([bits(lane, 32) for lane in each] for each in arguments)))


BUILTINS: dict[str, Builtin] = {
    "__builtin_shuffle": _shuffle,
    "__builtin_shufflevector": _shuffle_vector,
    "__builtin_ia32_sha256msg1": partial(_on_four_ints, 2, _sha256_message1),
    "__builtin_ia32_sha256msg2": partial(_on_four_ints, 2, _sha256_message2),
    "__builtin_ia32_sha256rnds2": partial(_on_four_ints, 3, _sha256_two_rounds),
}
