"""shorten.c: a multiplier for EdDSA's equation. Any but 0 will do, so of Euclid's algorithm only safety is proved."""

from ecgen_verify.functions.api import SCALAR, WORDS, Call, Loop, Number, Place, Term, all_of, at_most, below
from ecgen_verify.functions.points.registers import edwards_contract


@edwards_contract("quotient_var")
def quotient_var(c: Call, x: Number, y: Number) -> None:
    word_bits = c.build.setting("WORD_BITS")

    def has_length(loop: Loop) -> Term:
        length = loop.result(loop.local("length"))
        loop.ensures(at_most(length, word_bits // 2), "the quotient has at most half a word")
        return length

    def divides(loop: Loop) -> None:
        for name in ("x", "quotient"):
            loop.result(loop.local(name))
        loop.decreases(has_length(loop))

    if word_bits < 64:
        c.loop(c.name, 0, lambda loop: loop.decreases(~has_length(loop)))
        c.loop(c.name, 1, divides)
    quotient = c.run()
    c.returns(c.witness("quotient", word_bits, lambda: quotient))


def _numbers(w: Place) -> list[Place]:
    rows = w.phase.scalars.rows
    return [number for i in range(2) for number in (rows[i].remainder, rows[i].factor)]


@edwards_contract("take_round_var")
def take_round_var(c: Call, w: Place, top: Number) -> None:
    rows, setting = w.phase.scalars.rows, c.build.setting
    words = [getattr(rows[i], name) for i in range(2) for name in ("leading", "own_weight", "other_weight")]
    for number in _numbers(w):
        c.given(number, WORDS)
    c.needs(all_of(at_most(setting("WORD_BITS"), top), below(top, setting("ORDER_BITS"))), "`top` is a high bit")
    c.overwrites(rows)

    def has_words(loop: Loop) -> None:
        for word in words:
            loop.result(word)
        loop.decreases(loop.result(loop.local("turns")))

    c.loop(c.name, 0, has_words, overwrites=words)
    took_any = c.run()
    for number in _numbers(w):
        c.result(number, WORDS)
    c.returns(c.witness("took_any", 8, lambda: took_any))


@edwards_contract("find_multiplier_var")
def find_multiplier_var(c: Call, w: Place) -> None:
    c.given(w.k, SCALAR)
    c.overwrites(w.phase, w.number, w.verifier.multiplier)

    def has_rows(loop: Loop) -> None:
        for number in _numbers(w):
            loop.result(number, WORDS)
        loop.ensures(below(loop.result(loop.local("top")), c.build.setting("ORDER_BITS")), "`top` is a bit of a scalar")
        loop.decreases(loop.result(loop.local("turns")))

    c.loop(c.name, 0, has_rows, overwrites=[w.phase.scalars.rows])
    c.run()
    c.ensures(below(0, c.result(w.verifier.multiplier, SCALAR)), "the multiplier is not 0")
