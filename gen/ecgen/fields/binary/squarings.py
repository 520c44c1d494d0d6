"""The runs of squares in an inversion, where each square would wait for the one before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from ecgen.ir.routine import Call, Kernel, Loop, Program, Step
from ecgen.ir.values import Buffer, Table

if TYPE_CHECKING:
    from ecgen.fields.binary.arithmetic import BinaryArithmetic

_LONGEST_UNROLLED = 14
_MOST_MATRICES = 3
_SQUARES_A_MATRIX = 16  # that take as long as one product by a matrix, as measured on Zen 5 at four words


@dataclass(frozen=True)
class _Run:
    result: Buffer
    source: Buffer
    count: int


def with_long_squarings(field: "BinaryArithmetic", program: Program, inversion: Program) -> Program:
    """Squaring is linear, so a long run is one product by a matrix. Shorter ones share a call and stay in registers.
    The lengths that get a kernel are those that suit the inversion."""
    steps, inverting = (_with_runs(each.steps, field.name_of("sqr")) for each in (program, inversion))
    counts = [step.count for step in inverting if isinstance(step, _Run)]
    matrices = _best_matrices(field, counts)
    left = [_split(count, matrices)[1] for count in counts]
    unrolled = min(range(1, _LONGEST_UNROLLED + 1), key=lambda n: sum(sum(divmod(count, n)) for count in left))
    field.extra[f"sqr_{unrolled}"] = partial(_unrolled, field, unrolled)
    field.extra |= {f"sqr_{length}": partial(_by_matrix, field, length) for length in matrices}
    lengths = [*matrices, unrolled, 1]
    pieces = (_calls(field, step, lengths) if isinstance(step, _Run) else [step] for step in steps)
    return replace(program, steps=tuple(step for piece in pieces for step in piece))


def _with_runs(steps: Sequence[Step], square: str) -> list[Step | _Run]:
    found: list[Step | _Run] = []
    for step in steps:
        call, count = (step.body[0], step.count) if isinstance(step, Loop) else (step, 1)
        if not isinstance(call, Call) or call.routine != square:
            found.append(step)
        elif found and isinstance(run := found[-1], _Run) and call.arguments == (run.result, run.result):
            found[-1] = replace(run, count=run.count + count)
        else:
            found.append(_Run(call.arguments[0], call.arguments[1], count))
    return found


def _split(count: int, lengths: Sequence[int]) -> tuple[list[int], int]:
    """How often each length goes into the count, in turn; and what is left."""
    times = []
    for length in lengths:
        times.append(count // length)
        count %= length
    return times, count


def _best_matrices(field: "BinaryArithmetic", counts: Sequence[int]) -> tuple[int, ...]:
    """The lengths of run that get one, the longest first."""
    if not field.scope.bit_matrices:
        return ()
    table = _matrix(field, 0)
    room = field.scope.options.number("field_tables") // (len(table.entries) * table.entry_words * 8)
    lengths = sorted({count for count in counts if count > _SQUARES_A_MATRIX}, reverse=True)

    def squares(chosen: Sequence[int]) -> int:
        splits = (_split(count, chosen) for count in counts)
        return sum(_SQUARES_A_MATRIX * sum(times) + left for times, left in splits)

    sizes = range(min(room, _MOST_MATRICES) + 1)
    return min((chosen for size in sizes for chosen in combinations(lengths, size)), key=squares)


def _calls(field: "BinaryArithmetic", run: _Run, lengths: Sequence[int]) -> Iterator[Step]:
    source = run.source
    for length, times in zip(lengths, _split(run.count, lengths)[0], strict=True):
        operation = f"sqr_{length}" if length > 1 else "sqr"
        if times and source != run.result:
            yield field.call(operation, run.result, source)
            source, times = run.result, times - 1
        call = field.call(operation, run.result, run.result)
        yield from [Loop(times, (call,))] if times > 1 else [call] * times


def _unrolled(field: "BinaryArithmetic", count: int) -> Kernel:
    build, r, a = field.unary()
    power = field.load(build, a)
    for _ in range(count):
        power = field.reducer.reduce(build, build.spread("square", power), field.multiplier)
    build.store(r, power)
    return field.finish(build, f"sqr_{count}", f"r = a^(2^{count})")


def _matrix(field: "BinaryArithmetic", count: int) -> Table:
    """It has whole blocks of 32 rows, and a row has whole pairs of words, as `Linear` needs."""
    image, rows = field.field.pow(2, 1 << count), [1]
    while len(rows) < field.reducer.bits or len(rows) % 32:
        rows.append(field.field.mul(rows[-1], image))
    words = field.layout.words + field.layout.words % 2
    return Table(field.name_of(f"sqr_{count}"), f"Entry i is (x^i)^(2^{count})", tuple(rows), words)


def _by_matrix(field: "BinaryArithmetic", count: int) -> Kernel:
    build, r, a = field.unary()
    build.store(r, build.linear("power", field.load(build, a), _matrix(field, count)))
    return field.finish(build, f"sqr_{count}", f"r = a^(2^{count})")
