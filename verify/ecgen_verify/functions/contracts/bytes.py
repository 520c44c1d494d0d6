"""Strings of bytes, numbers as words, and wiping."""

from ecgen_verify.claims import Claim
from ecgen_verify.functions.api import (
    BYTES,
    NUMBER,
    WORDS,
    Assumption,
    Bytes,
    Call,
    Loop,
    Number,
    Place,
    as_flag,
    at_most,
    below,
    contract,
    equal,
    minus,
    negation,
    part_of,
)
from ecgen_verify.functions.points.forms import TABLE, gives_point
from ecgen_verify.functions.points.tables import constant_entry

_CPU = Assumption("cpu_features", "the CPU has each feature that its CPUID instruction reports")


def _number(c: Call, place: Place, length: int) -> Number:
    return c.given(c.buffer(place, length), NUMBER)


@contract("bytes_less")
def bytes_less(c: Call, a: Place, b: Place, length: Number) -> None:
    length = c.fixed(length)
    x, y = _number(c, a, length), _number(c, b, length)
    c.run()
    c.returns(as_flag(below(x, y), 8))


@contract("bytes_any")
def bytes_any(c: Call, a: Place, length: Number) -> None:
    x = _number(c, a, c.fixed(length))
    c.run()
    c.returns(as_flag(negation(equal(x, 0)), 8))


@contract("bytes_differ")
def bytes_differ(c: Call, a: Place, b: Place, length: Number) -> None:
    length = c.fixed(length)
    x, y = _number(c, a, length), _number(c, b, length)
    c.run()
    c.returns(as_flag(negation(equal(x, y)), 8))


def _write_bytes(c: Call, to: Place, data: Bytes, source: Place | None = None) -> None:
    """Writes the data through `out`, from first to last, while `length` counts down."""

    def written(s: Loop) -> None:
        left = s.result(s.local("length"))
        s.ensures(at_most(left, data.length))
        done = minus(data.length, left)
        s.gives(s.local("out"), to[done:])
        if source is not None:
            s.gives(s.local("from"), source[done:])
        s.gives(to[:done], data[:done], BYTES)
        s.decreases(left)

    c.overwrites(to)
    for loop in (0, 1):  # by words, where the machine has them, and by bytes
        c.loop(c.name, loop, written, overwrites=[to])
    c.run()
    c.gives(to, data, BYTES)


@contract("bytes_copy")
def bytes_copy(c: Call, to: Place, source: Place, length: Number) -> None:
    to, source = c.buffer(to, length), c.buffer(source, length)
    _write_bytes(c, to, c.given(source, BYTES), source)


@contract("bytes_zero")
def bytes_zero(c: Call, to: Place, length: Number) -> None:
    _write_bytes(c, c.buffer(to, length), Bytes.zeros(length))


@contract("load")
def load(c: Call, to: Place, source: Place, size: Number) -> None:
    """A copy of every byte is a copy of whatever value they stand for."""
    size = c.fixed(size)
    to, source = c.buffer(to, size), c.buffer(source, size)
    c.overwrites(to)
    if c.proving:
        data = c.given(source, BYTES)
        c.run()
        c.gives(to, data, BYTES)
        return
    c.reads(source)
    if (point := constant_entry(c, source)) is not None:
        c.run()
        gives_point(c, TABLE, to.as_(c.build.type("affine")), point)
        return
    if not all(c.machine.cells(source.pointer_, size)):
        c.fail(f"{source.pointer_.object.name} is read where it holds no value", Claim.DEFINED)
    c.run()
    c.copy(to, source)


@contract("words_from_bytes")
def words_from_bytes(c: Call, words: Place, count: Number, data: Place, length: Number) -> None:
    count, length = c.fixed(count), c.fixed(length)
    words, number = c.buffer(words, count), _number(c, data, length)
    c.needs(length <= words.size_, "the bytes fit the words")
    c.overwrites(words)
    c.run()
    c.gives(words, number, WORDS)


@contract("words_to_bytes")
def words_to_bytes(c: Call, data: Place, length: Number, words: Place, count: Number) -> None:
    length, count = c.fixed(length), c.fixed(count)
    data, number = c.buffer(data, length), c.given(c.buffer(words, count), WORDS)
    c.overwrites(data)
    c.run()
    c.gives(data, part_of(number, 0, 8 * length), NUMBER)


@contract("wipe")
def wipe(c: Call, target: Place, size: Number) -> None:
    size, layout = c.fixed(size), c.build.layout
    target = c.buffer(target, size, alignment=min(4, layout.alignment(c.build.type("word"))))
    c.overwrites(target)
    c.run()
    c.gives(target, Bytes.zeros(size), BYTES)


@contract("wipe_stack", "wipe_stack_top")
def wipe_stack(c: Call, status: Number) -> None:
    c.run()
    c.returns(status)


@contract("workspace_bytes")
def workspace_bytes(c: Call) -> None:
    c.run()
    c.returns(c.build.layout.size(c.build.type("workspace")))


@contract("cpu_features", assumed=_CPU)
def cpu_features(c: Call) -> None:
    """Any features."""
    c.run()
