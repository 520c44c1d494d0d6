"""A batch of division steps on single words. f is odd."""

from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import Code, Virtual, Word

# A short run of steps keeps a row of its matrix in the same word as f, or g: f + u * 2^20 + v * 2^42, all signed.
RUN = 20
_FIRST_FIELD, _SECOND_FIELD = 20, 42
_STEPS_A_PASS = 4

Column = tuple[Virtual, Virtual]


def divsteps(code: Code, zeta: Word, f: Word, g: Word, steps: int, small: bool, straight: bool) -> list[Word]:
    """u, v, q and r, each plus 2^steps, and the new zeta. `straight` code has no loops, so others may be mixed in."""
    if small or steps % RUN:
        zeta, *matrix = _one_by_one(code, zeta, f, g, steps)
    else:
        zeta, *matrix = _in_runs(code, zeta, f, g, steps, RUN if straight else _STEPS_A_PASS)
    return [*(code.emit(forms.ADD, entry, 1 << steps) for entry in matrix), zeta]


def _step(code: Code, zeta: Virtual, *columns: Column) -> tuple[Virtual, list[Column]]:
    """The first column is f and g. Each comes back before its halving or doubling."""
    sums = [code.emit(forms.SUM, upper, lower) for upper, lower in columns]
    differences = [code.emit(forms.SUB, lower, upper) for upper, lower in columns]
    odd = code.emit(forms.SHL, columns[0][1], number=63)
    flipped = code.emit(forms.NOT, zeta)
    unswapped = [code.emit(forms.CMOVZ, total, lower) for total, (_, lower) in zip(sums, columns, strict=True)]
    code.emit(forms.AND, odd, zeta)  # whether to swap
    lowers = [code.emit(forms.CMOVNZ, *pair) for pair in zip(unswapped, differences, strict=True)]
    zeta = code.emit(forms.CMOVNZ, zeta, flipped)
    uppers = [code.emit(forms.CMOVNZ, *column) for column in columns]
    return code.emit(forms.SUB, zeta, 1), list(zip(uppers, lowers, strict=True))


def _one_by_one(code: Code, zeta: Word, f: Word, g: Word, steps: int) -> list[Virtual]:
    def one(carried: list[Virtual]) -> list[Virtual]:
        zeta, f, g, u, v, q, r = carried
        zeta, ((f, g), (u, q), (v, r)) = _step(code, zeta, (f, g), (u, q), (v, r))
        g, u, v = code.emit(forms.SHR, g, number=1), code.emit(forms.ADD, u, u), code.emit(forms.ADD, v, v)
        return [zeta, f, g, u, v, q, r]

    zeta, _, _, *matrix = code.loop(steps, [zeta, f, g, 1, 0, 0, 1], one)
    return [zeta, *matrix]


def _in_runs(code: Code, zeta: Word, f: Word, g: Word, steps: int, unrolled: int) -> list[Virtual]:
    def some(carried: list[Virtual]) -> list[Virtual]:
        zeta, f, g = carried
        for _ in range(unrolled):
            zeta, ((f, g),) = _step(code, zeta, (f, g))
            g = code.emit(forms.SAR, g, number=1)
        return [zeta, f, g]

    def dot(row: list[Virtual], x: Word, y: Word) -> Virtual:
        return code.emit(forms.ADD, code.emit(forms.IMUL, row[0], x), code.emit(forms.IMUL, row[1], y))

    matrix: list[Virtual] = []
    packed = _pack(code, f, g, 0)
    for _ in range(steps // RUN):
        code.note(f"{RUN} steps on the low bits. The identity starts scaled by 2^{RUN}, and halves with g")
        start = [code.virtual(zeta), *packed]
        zeta, *words = some(start) if unrolled == RUN else code.loop(RUN // unrolled, start, some)
        code.note("unpack the rows; apply them to f and g, and to the matrix so far")
        rows = [_unpack(code, word) for word in words]
        scaled = [dot(row, f, g) for row in rows]
        packed = _pack(code, scaled[0], scaled[1], RUN)
        f, g = (code.emit(forms.SHR, word, number=RUN) for word in scaled)
        matrix = [dot(row, matrix[i], matrix[i + 2]) if matrix else row[i] for row in rows for i in (0, 1)]
    return [code.virtual(zeta), *matrix]


def _pack(code: Code, f: Word, g: Word, start: int) -> list[Virtual]:
    """A run's bits of each word, from bit `start`, as a signed number below a row of the identity."""
    at_top = [code.emit(forms.SHL, word, number=64 - RUN - start) for word in (f, g)]
    return [
        code.emit(forms.ADD, code.emit(forms.SAR, word, number=64 - RUN), 1 << (RUN + field))
        for word, field in zip(at_top, (_FIRST_FIELD, _SECOND_FIELD), strict=True)
    ]


def _unpack(code: Code, word: Virtual) -> list[Virtual]:
    """Adding half a unit first absorbs the borrow of the signed fields below."""
    first, second = (code.emit(forms.ADD, word, 1 << (field - 1)) for field in (_FIRST_FIELD, _SECOND_FIELD))
    first = code.emit(forms.SHL, first, number=64 - _SECOND_FIELD)
    return [
        code.emit(forms.SAR, first, number=64 - _SECOND_FIELD + _FIRST_FIELD),
        code.emit(forms.SAR, second, number=_SECOND_FIELD),
    ]
