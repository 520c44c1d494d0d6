"""Which reductions are worth pricing for a modulus."""

from ecgen.fields.modular.barrett import Barrett
from ecgen.fields.modular.divide import Divide
from ecgen.fields.modular.fold import Fold, ShiftedFold, TopFirstFold, nearest_power
from ecgen.fields.modular.montgomery import Montgomery
from ecgen.fields.modular.reducer import Reducer
from ecgen.fields.modular.solinas import MOST_POWERS, Solinas
from ecgen.fields.scope import Scope
from ecgen.ir.values import signed_powers

_LEAST_BITS_FOR_TOP_FIRST = 32  # a shorter top word seldom has room for what the lower words carry


def reducers(p: int, bound: int, steps: int, scope: Scope, *, whole_element: bool) -> list[Reducer]:
    """`steps` is Montgomery's, in words; `whole_element` is false for a coefficient of an extension field."""
    wish, (n, c) = scope.wish("reduction"), nearest_power(p)
    sparse = len(signed_powers(p)) <= MOST_POWERS
    if wish == "solinas" and not sparse:
        raise scope.refuse("reduction", f"p is no signed sum of {MOST_POWERS} powers of two or fewer")
    if wish == "fold" and n > 16 and 8 * (n - c.bit_length()) < n:
        raise scope.refuse("reduction", "p is not near enough to a power of two")
    if wish == "divide" and (not scope.dividend_words or p >> scope.word_bits):
        raise scope.refuse("reduction", "the target has no divide instruction for a p of this size")
    worthwhile: list[tuple[bool, Reducer]] = [
        (True, Montgomery(p, bound, scope.word_bits, steps)),
        (2 * c.bit_length() <= n + 2, Fold(p, bound)),
        (sparse and whole_element and n > scope.word_bits, Solinas(p, bound)),
        (not whole_element, Barrett(p, bound, whole_element)),
        (False, Divide(p, bound, scope.dividend_words)),
    ]
    if (
        whole_element
        and c > 0
        and bound >> n
        and n > scope.word_bits >= _LEAST_BITS_FOR_TOP_FIRST
        and n % scope.word_bits
    ):
        worthwhile.append((2 * c.bit_length() <= n + 2, TopFirstFold(p, bound)))
    # On narrower words such primes need no shifts, and Solinas's sums serve.
    if whole_element and sparse and scope.word_bits == 64 and n % 64 == 0 and 1 << 64 < c < 1 << n // 2:
        worthwhile.append((True, ShiftedFold(p, bound)))
    return [reducer for auto, reducer in worthwhile if (reducer.name == wish if wish else auto)]
