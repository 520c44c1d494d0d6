"""Walks a kernel's operations, and keeps track of the words of each value and the address of each buffer."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import partial

from ecgen.ir import ops
from ecgen.ir.routine import Kernel
from ecgen.ir.values import Buffer, Constant, Entry, Operand, Place, Span, Value, split_words
from ecgen.targets.loadstore.code import Code, Data
from ecgen.targets.loadstore.lower import bits, chains
from ecgen.targets.loadstore.lower.chains import at
from ecgen.targets.loadstore.lower.columns import Factors
from ecgen.targets.loadstore.lower.methods import Methods, Terms
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.words import STACK, ZERO, Cell, Instruction, Word
from ecgen.targets.shared.walk import Fragment, fragments


def lower(kernel: Kernel, methods: Methods, plan: Plan) -> None:
    Block(methods, plan, kernel, enter(kernel, methods.code)).lower()


def receive(parameters: Sequence[Buffer], code: Code) -> tuple[Word, ...]:
    """Starts a routine, and gives its pointers."""
    pointers = tuple(code.pointer(f"&{buffer.name}") for buffer in parameters)
    code.emit(Instruction("entry", pointers))
    return pointers


def enter(kernel: Kernel, code: Code) -> dict[Buffer, Cell]:
    """Starts a routine, and says where each buffer is."""
    pointers = receive(kernel.parameters, code)
    origins = {buffer: Cell(pointer, 0) for buffer, pointer in zip(kernel.parameters, pointers, strict=True)}
    return origins | {buffer: Cell(STACK, code.reserve(buffer.words)) for buffer in kernel.scratch}


def _places(block: Sequence[ops.Op]) -> list[Place]:
    return [op.place for op in block if isinstance(op, ops.Load | ops.Store)]


def _final_selections(block: Sequence[ops.Op]) -> list[tuple[ops.Select, ops.Store]]:
    """Where a block ends with independent selections and then a store of each, those pairs."""
    for count in (2, 1):
        pairs = [
            (select, store)
            for select, store in zip(block[-2 * count : -count], block[-count:], strict=False)
            if isinstance(select, ops.Select)
            and isinstance(store, ops.Store)
            and store.source == Span(select.result, 0, select.result.words)
        ]
        read = {span.value for select, _ in pairs for span in ops.spans_read(select)}
        if len(pairs) == count and not any(select.result in read for select, _ in pairs):
            return pairs
    return []


def _last_subtraction(block: Sequence[ops.Op], op: ops.Montgomery) -> bool:
    """Whether all that reads the result is the next operation, which takes off the modulus and a word."""
    readers = [other for other in block if any(span.value is op.result for span in ops.spans_read(other))]
    match readers:
        case [ops.ConditionalSubtract(result, x, modulus) as reader] if block[block.index(op) + 1] is reader:
            is_whole = x == Span(op.result, 0, op.result.words)
            return is_whole and modulus == op.modulus and x.words == result.words + 1 == modulus.words + 1
    return False


def _family(buffer: Buffer) -> Hashable:
    """The same for buffers that may alias."""
    return buffer.overlap or buffer


class Block:
    """A kernel's operations, or those of a `loop`, where `advances` has the bytes that each stride has covered."""

    def __init__(
        self,
        methods: Methods,
        plan: Plan,
        kernel: Kernel,
        origins: Mapping[Buffer, Cell],
        loop: ops.Repeat | None = None,
        advances: Mapping[int, Word] | None = None,
    ) -> None:
        self.methods, self.code, self.plan, self.kernel = methods, methods.code, plan, kernel
        self.origins, self.advances = origins, advances or {}
        self.block = loop.body if loop else kernel.ops
        self.values: dict[Value, list[Word]] = {}
        self.waiting: ops.Montgomery | None = None  # to be done together with the subtraction that follows it
        self.strides: dict[Hashable, set[int]] = defaultdict(set)
        for place in _places(self.block):
            self.strides[_family(place.buffer)].add(place.stride)

    def load(self, place: Place, index: int, bound: int) -> Word:
        return self.code.at_home(self.cell(place, index), self.location(place, index), bound, self.label(place, index))

    def store(self, place: Place, index: int, word: Word) -> None:
        self.code.store(word, self.cell(place, index), self.location(place, index), self.label(place, index))

    def bounds(self, bound: int, count: int) -> list[int]:
        """Of each word of a number."""
        return [min(bound >> self.code.bits * i, self.code.ones) for i in range(count)]

    def lower(self) -> None:
        selections = _final_selections(self.block)
        for op in self.block[: len(self.block) - 2 * len(selections)]:
            match op:
                case ops.Note(text):
                    self.code.note(text)
                case ops.Repeat():
                    self.repeat(op)
                case ops.Store(place, source, count):
                    words = self.words(source)
                    for i in range(count):
                        self.store(place, i, at(words, i))
                case ops.Load(value, place):
                    bounds = self.bounds(value.bound, value.words)
                    self.values[value] = [self.load(place, i, bound) for i, bound in enumerate(bounds)]
                case ops.Montgomery() if self.plan.subtract_early and _last_subtraction(self.block, op):
                    self.waiting = op
                case _:
                    value = op.result
                    self.code.note(f"{value.name} < 2^{value.bound.bit_length()}")
                    self.values[value] = chains.trimmed(self.code, self.compute(op), value.bound)
        if selections:
            self.select_and_store(selections)

    def select_and_store(self, selections: Sequence[tuple[ops.Select, ops.Store]]) -> None:
        """A few words at a time, so that none is spilled."""
        count, run = max(store.words for _, store in selections), self.methods.selected_at_once
        for first in range(0, count, run):
            chosen = [self.select(op, range(first, min(first + run, store.words))) for op, store in selections]
            for (_, store), words in zip(selections, chosen, strict=True):
                for i, word in enumerate(words, first):
                    self.store(store.place, i, word)

    def select(self, op: ops.Select, indices: range) -> list[Word]:
        if_zero, if_one = self.words(op.if_zero), self.words(op.if_one)
        return self.methods.select(self.word(op.flag), [(at(if_zero, i), at(if_one, i)) for i in indices])

    def repeat(self, op: ops.Repeat) -> None:
        code, strides = self.code, sorted({place.stride for place in _places(op.body)} - {0})

        def one_pass(advances: list[Word]) -> list[Word]:
            by_stride = dict(zip(strides, advances, strict=True))
            Block(self.methods, self.plan, self.kernel, self.origins, op, by_stride).lower()
            return [code.plus(word, code.constant(code.advance_by(code.bytes * s))) for s, word in by_stride.items()]

        code.loop(op.count, [ZERO] * len(strides), one_pass)

    def cell(self, place: Place, index: int) -> Cell:
        origin = self.origins[place.buffer]
        base = origin.base
        if place.stride:
            advance = self.advances[place.stride]
            moved = partial(self.code.advanced, base, advance, self.code.bytes * place.stride)
            base = self.code.once((base, advance), moved)
        return Cell(base, origin.offset + self.code.bytes * (place.offset + index))

    def location(self, place: Place, index: int) -> Hashable:
        """The same for all words that may be one."""
        family = _family(place.buffer)
        return (family, place.offset + index) if len(self.strides[family]) == 1 else family

    def label(self, place: Place, index: int) -> str:
        moving = {0: "", 1: "i + ", -1: "-i + "}.get(place.stride, f"{place.stride}i + ")
        return f"{place.buffer.name}[{moving}{place.offset + index}]"

    def words(self, operand: Operand | Entry) -> list[Word]:
        if isinstance(operand, Constant):
            return self.code.constants(operand.number, operand.words)
        if isinstance(operand, Entry):
            return self.entry(operand)
        return [at(self.values[operand.value], operand.start + i) for i in range(operand.words)]

    def word(self, span: Span) -> Word:
        return self.words(span)[0]

    def entry(self, entry: Entry) -> list[Word]:
        code, table = self.code, entry.table
        size = 1 << (table.entry_words - 1).bit_length()
        words = tuple(word for number in table.entries for word in split_words(number, code.bits, size))
        indices = [self.words(span) for span in entry.indices]
        return code.entry(Data(table.name, table.meaning, words), size, indices, self.bounds(entry.bound, entry.words))

    def terms(self, terms: Sequence[ops.Term]) -> Terms:
        found = Terms()
        for term in terms:
            xs = self.words(term.x)
            if term.y is not None:
                found.products.append(Factors(xs, self.words(term.y), term.offset, term.x == term.y, term.halvings))
            else:
                (found.subtracted if term.negative else found.added).append((term.offset, xs))
            if not term.negative:
                found.bound += term.x.bound * (1 if term.y is None else term.y.bound) << self.code.bits * term.offset
        return found

    def compute(self, op: ops.Computation) -> list[Word]:
        code, methods, count, words = self.code, self.methods, op.result.words, self.words
        match op:
            case ops.Sum():
                return methods.total(self.terms(op.terms), count, self.plan)
            case ops.Montgomery(_, terms, modulus, steps):
                return methods.montgomery(self.terms(terms), modulus.number, steps, count, self.plan)
            case ops.ConditionalSubtract(_, x, modulus) if self.waiting and x.value is self.waiting.result:
                terms_in, steps_in = self.terms(self.waiting.terms), self.waiting.steps
                return methods.least_montgomery(terms_in, modulus.number, steps_in, count, self.plan)
            case ops.ConditionalSubtract(_, x, modulus):
                return methods.conditional_subtract(words(x), modulus.number, count, self.plan)
            case ops.ModularDifference(_, minuend, y, modulus):
                if all(word is ZERO for word in words(y)):
                    return words(minuend)
                return methods.modular_difference(words(minuend), words(y), modulus.number, count)
            case ops.Select():
                return self.select(op, range(count))
            case ops.IsZero(_, x):
                return [methods.is_zero(chains.any_bits(code, words(x)))]
            case ops.Xor():
                return [self.xor(parts) for parts in fragments(op)]
            case ops.Carryless(_, left, y, method):
                return methods.carryless(words(left), words(y), method, self.kernel.looped)
            case ops.Linear():
                raise NotImplementedError("this back end has no bit matrices")
            case ops.Spread(_, x):
                return [half for word in words(x) for half in methods.spread(word)]
            case ops.Remainder(_, x, divisor):
                return [code.remainder(self.word(x), code.constant(divisor.number))]
            case ops.Divsteps(_, zeta, f, g, steps):
                return methods.divsteps(words(zeta), self.word(f), self.word(g), steps, self.kernel.looped)

    def xor(self, parts: Sequence[Fragment]) -> Word:
        if len(parts) == 2 and all(part.mask is None for part in parts):
            low, high = sorted(parts, key=lambda part: part.shift)
            straddles = low.shift < 0 < high.shift == low.shift + self.code.bits
            if straddles and (joined := self.code.funnel(self.word(high.source), self.word(low.source), high.shift)):
                return joined
        total = ZERO
        for part in sorted(parts, key=lambda part: (part.shift != 0, part.mask is not None)):
            total = self.code.xor(total, bits.fragment(self.code, self.word(part.source), part.shift, part.mask))
        return total
