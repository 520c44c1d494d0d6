"""Where the values of a block of operations can live. A loop's body is a block of its own."""

from collections.abc import Collection, Iterable, Sequence

from ecgen.ir.ops import Load, Op, Store, result_of, spans_read
from ecgen.ir.values import Place, Value


def may_overlap(first: Place, first_words: int, second: Place, second_words: int) -> bool:
    """Within one pass of a loop."""
    if not first.buffer.may_alias(second.buffer):
        return False
    apart = first.offset + first_words <= second.offset or second.offset + second_words <= first.offset
    return first.stride != second.stride or not apart


class Lifetimes:
    def __init__(self, block: Sequence[Op]) -> None:
        self.block = block
        self.defined = {value: i for i, op in enumerate(block) if (value := result_of(op))}
        self.last_use = {span.value: i for i, op in enumerate(block) for span in spans_read(op)}
        self._stores = [(i, op) for i, op in enumerate(block) if isinstance(op, Store)]

    def stays_in_place(self, load: Load) -> bool:
        """Whether the value can be read from its buffer at each use: no store may overwrite it before the last."""
        first, last = self.defined[load.result], self.last_use[load.result]
        return not any(
            first < i < last and may_overlap(load.place, load.result.words, store.place, store.words)
            for i, store in self._stores
        )

    def slots(self, values: Iterable[Value], in_place: Collection[Value] = ()) -> tuple[dict[Value, int], int]:
        """Word offsets for the values in one frame, first fit, and the frame's size.

        A result shares no word with its operation's operands, unless it is one of `in_place`.
        """
        offsets: dict[Value, int] = {}
        live: list[Value] = []
        for value in sorted(values, key=self.defined.__getitem__):
            born = self.defined[value] + (value in in_place)
            live = sorted((other for other in live if self.last_use[other] >= born), key=offsets.__getitem__)
            offset = 0
            for other in live:
                if offset + value.words <= offsets[other]:
                    break
                offset = offsets[other] + other.words
            offsets[value] = offset
            live.append(value)
        return offsets, max((offset + value.words for value, offset in offsets.items()), default=0)
