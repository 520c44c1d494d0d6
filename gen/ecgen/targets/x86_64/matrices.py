"""A product by a matrix of bits: each bit of the operand masks one row."""

from collections.abc import Sequence

from ecgen.ir import ops
from ecgen.ir.values import Table
from ecgen.targets.x86_64 import forms
from ecgen.targets.x86_64.code import Address, Code, Virtual
from ecgen.targets.x86_64.forms import VECTOR, WIDE, Form
from ecgen.targets.x86_64.general import table_label

_LANE_BITS, _LANES = 32, 4


def in_wide_registers(code: Code, body: Sequence[ops.Op]) -> bool:
    """Lowers a kernel that is one such product, if YMM registers hold its rows exactly. Returns whether it did."""
    match body:
        case [ops.Load(value, source), ops.Linear(_, x, table), ops.Store(target, _, words)] if (
            value.words == x.words == words == table.entry_words and words % 4 == 0
        ):
            # Each pair of words is loaded into both halves.
            pairs = [Address(source.buffer, source.offset + i, 0, 2) for i in range(0, words, 2)]
            sums = times_matrix(code, [code.fetch(pair, 0, WIDE) for pair in pairs], table, WIDE)
            for i in range(words // 2):
                code.put(Address(target.buffer, target.offset + 2 * i, 0, 2), sums[i // 2], i % 2)
            return True
    return False


def times_matrix(code: Code, operand: Sequence[Virtual], table: Table, bank: str = VECTOR) -> list[Virtual]:
    """A pass takes the top bit of each lane, and shifts the next one up."""
    load, vector_bytes = (forms.TABLE_WIDE, 32) if bank == WIDE else (forms.TABLE_VECTOR, 16)
    row_bytes = 8 * table.entry_words
    width = row_bytes // vector_bytes

    def emit(form: Form, *inputs: Virtual, number: int | str | None = None) -> Virtual:
        return code.emit(form, *inputs, number=number, bound=(1 << 128) - 1, bank=bank)

    def masked_row(rows: Virtual, lane: int, tops: Virtual) -> list[Virtual]:
        mask = emit(forms.PSHUFD, tops, number=f"{0x55 * (lane % _LANES):#04x}")
        start = (_LANE_BITS * lane + _LANE_BITS - 1) * row_bytes
        pieces = (emit(load, rows, number=start + vector_bytes * i) for i in range(width))
        return [emit(forms.PAND, piece, mask) for piece in pieces]

    def plus(first: Sequence[Virtual], second: Sequence[Virtual]) -> list[Virtual]:
        return [emit(forms.PXOR, *pair) for pair in zip(first, second, strict=True)]

    def one_pass(carried: list[Virtual]) -> list[Virtual]:
        rows, sums, vectors = carried[0], carried[1 : 1 + width], carried[1 + width :]
        for i, vector in enumerate(vectors):
            tops = emit(forms.PSRAD, vector, number=_LANE_BITS - 1)
            first, *others = range(_LANES * i, min(_LANES * (i + 1), len(table.entries) // _LANE_BITS))
            # Apart from `sums`, so that the chain from pass to pass stays short.
            total = masked_row(rows, first, tops)
            for lane in others:
                total = plus(total, masked_row(rows, lane, tops))
            sums = plus(sums, total)
        shifted = [emit(forms.PSLLQ, vector, number=1) for vector in vectors]
        return [code.emit(forms.SUB, rows, row_bytes), *sums, *shifted]

    start = [code.emit(forms.TABLE, number=table_label(table)), *[code.constant(0, bank)] * width, *operand]
    return code.loop(_LANE_BITS, start, one_pass)[1 : 1 + width]
