"""Division steps in short runs, each on two words: f + u * 2^20 + v * 2^40, and likewise g with q and r. f is odd."""

from ecgen.targets.aarch64.code import Aarch64Code
from ecgen.targets.loadstore.words import Word

_RUN, _FIELD_BITS = 16, 20


def batch(code: Aarch64Code, zeta: Word, f: Word, g: Word, steps: int) -> list[Word]:
    """u, v, q and r, each plus 2^steps, and the new zeta. The steps are even in number."""

    def one_pass(state: list[Word]) -> list[Word]:
        """The second step finds g's parity before the first has halved it, which shortens the wait."""
        zeta, f, g = state
        zeta, f, twice_g = _step(code, zeta, f, g, g, 0)
        zeta, f, twice_g = _step(code, zeta, f, code.instruction("asr", twice_g, "#1"), twice_g, 1)
        return [zeta, f, code.instruction("asr", twice_g, "#1")]

    def applied(row: list[Word], x: Word, y: Word) -> Word:
        return code.multiply(row[1], y, code.multiply(row[0], x))

    matrix: list[list[Word]] = []
    for done in range(0, steps, _RUN):
        run = min(_RUN, steps - done)
        code.note(f"{run} steps on the low bits. The identity starts scaled by 2^{run}, and halves with g")
        low_bits = [code.and_(word, code.constant((1 << run) - 1)) for word in (f, g)]
        start = [code.or_(word, code.constant(1 << (run + _FIELD_BITS * i))) for i, word in enumerate(low_bits, 1)]
        zeta, *packed = code.loop(run // 2, [zeta, *start], one_pass)
        code.note("unpack the rows; apply them to f and g, and to the matrix so far")
        rows = [_row(code, word) for word in packed]
        f, g = [code.shift(applied(row, f, g), -run) for row in rows]
        matrix = [[applied(row, *column) for column in zip(*matrix, strict=True)] for row in rows] if matrix else rows
    return [*(code.plus(entry, code.constant(1 << steps)) for row in matrix for entry in row), zeta]


def _step(code: Aarch64Code, zeta: Word, f: Word, g: Word, parity: Word, bit: int) -> list[Word]:
    """g is odd if that bit of `parity` is set. It comes back not yet halved."""
    total, difference, flipped = code.plus(g, f), code.minus(g, f), code.complement(zeta)
    code.instruction("tst", parity, f"#{1 << bit}", flags=True)
    unexchanged = code.instruction("csel", total, g, "ne")
    code.instruction("tst", zeta, parity, f"lsl #{63 - bit}", flags=True)  # negative if zeta is, and g is odd
    pairs = ((flipped, zeta), (g, f), (difference, unexchanged))
    zeta, f, twice_g = [code.instruction("csel", *pair, "mi") for pair in pairs]
    return [code.minus(zeta, code.constant(1)), f, twice_g]


def _row(code: Aarch64Code, packed: Word) -> list[Word]:
    """Its two signed fields. Half a unit is added to each first, which makes up for a borrow from below."""
    first, second = (code.plus(packed, code.constant(1 << (_FIELD_BITS * i - 1))) for i in (1, 2))
    at_top = code.shift(first, 64 - 2 * _FIELD_BITS)
    return [
        code.instruction("asr", at_top, f"#{64 - _FIELD_BITS}"),
        code.instruction("asr", second, f"#{2 * _FIELD_BITS}"),
    ]
