"""shorten.c: a multiplier for EdDSA's equation. Any but 0 will do, so of Euclid's algorithm only safety is proved."""

from ecgen_verify.functions.api import (
    SCALAR,
    WORDS,
    Call,
    Context,
    Description,
    Loop,
    Number,
    Place,
    Truth,
    all_of,
    at_most,
    below,
)
from ecgen_verify.functions.points.registers import edwards_contract


@edwards_contract("add_shifted_var")
def add_shifted_var(c: Call, to: Place, source: Place, count: Number, shift: Number, flip: Number) -> None:
    c.given(to, WORDS)
    c.given(source, WORDS)
    c.needs(at_most(count, c.build.setting("SC_WORDS")), "the words are those of a scalar")
    c.needs(below(shift, c.build.setting("WORD_BITS")), "the shift is less than a word")
    c.overwrites(to)
    c.run()
    c.result(to, WORDS)


def _is_length(c: Context, length: Number) -> Truth:
    return all_of(below(0, length), at_most(length, c.build.setting("ORDER_BITS")))


def _is_row(c: Description, row: Place) -> None:
    c.result(row.remainder, WORDS)
    c.result(row.factor, WORDS)
    c.result(row.leading)
    c.ensures(_is_length(c, c.result(row.length)), "the length is that of a scalar")


@edwards_contract("measure_row_var")
def measure_row_var(c: Call, row: Place) -> None:
    c.given(row.remainder, WORDS)
    c.needs(_is_length(c, c.given(row.length)), "the length is that of a scalar")
    c.overwrites(row.length, row.leading)

    def within_the_scalar(loop: Loop) -> None:
        top = loop.result(loop.local("top"))
        loop.ensures(below(top, c.build.setting("ORDER_BITS")))
        loop.decreases(top)

    c.loop(c.name, 0, within_the_scalar)
    c.run()
    c.result(row.leading)
    c.ensures(_is_length(c, c.result(row.length)), "the length is that of a scalar")


@edwards_contract("find_multiplier_var")
def find_multiplier_var(c: Call, w: Place) -> None:
    rows = w.phase.scalars.rows
    c.given(w.k, SCALAR)
    c.overwrites(w.phase, w.number, w.verifier.multiplier)

    def has_rows(loop: Loop) -> None:
        for i in range(2):
            _is_row(loop, rows[i])
        loop.decreases(loop.result(loop.local("steps")))

    c.loop(c.name, 0, has_rows, overwrites=[rows])
    c.run()
    c.ensures(below(0, c.result(w.verifier.multiplier, SCALAR)), "the multiplier is not 0")
