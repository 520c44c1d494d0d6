"""SHA-2's rounds: the first 16, which take the block's words, and then a loop that also extends the schedule."""

from collections.abc import Sequence
from functools import partial

from ecgen.ir.compression import BLOCK_WORDS, CHAIN_WORDS, Compression
from ecgen.targets.loadstore.lower.kernel import receive
from ecgen.targets.loadstore.lower.methods import Methods
from ecgen.targets.loadstore.plan import Plan
from ecgen.targets.loadstore.sha2.variables import Four, shelves
from ecgen.targets.loadstore.sha2.words import HashWords, Value
from ecgen.targets.loadstore.words import STACK, Cell, Word


def lower_compression(kernel: Compression, kind: type[HashWords], methods: Methods, plan: Plan) -> None:
    code, sha = methods.code, kernel.sha
    words = kind(code, sha)
    chain, block = receive(kernel.parameters, code)

    def chain_word(index: int) -> Value:
        return words.read(chain, index, f"H({index})")

    rounds = _Rounds(words, [chain_word(i) for i in range(CHAIN_WORDS)], _Schedule(words, block))
    rounds.run(BLOCK_WORDS, extending=False)
    rounds.run(sha.rounds - BLOCK_WORDS, extending=True)
    code.note("add a to h to the chain")
    for i, value in enumerate(rounds.first.values + rounds.second.values):
        words.write(words.add(chain_word(i), value), chain, i, f"H({i})")


class _Schedule:
    """The last 16 of W(t), each at t mod 16. Rounds are counted from the start of a pass.

    With passes of 16 rounds they lie in the frame, which needs no pointer. With shorter ones they stay in the block,
    and `pointers` has one to each stretch of a pass's length, the current one first."""

    def __init__(self, words: HashWords, block: Word) -> None:
        self.words, self.block, self.length = words, block, words.rounds_in_a_pass
        self.pointers: list[Word] = []
        self._known: dict[int, Value] = {}
        if self.length == BLOCK_WORDS:
            self._frame = Cell(STACK, words.code.reserve(BLOCK_WORDS * words.parts))
        else:
            later = range(self.length, BLOCK_WORDS, self.length)
            self.pointers = [block, *(words.code.offset_pointer(block, words.bytes * start) for start in later)]

    def _place(self, t: int) -> tuple[Cell, int, str]:
        stretch, index = divmod(t % BLOCK_WORDS, self.length)
        name = f"W(t {'-' if t < 0 else '+'} {abs(t)})"
        return Cell(self.pointers[stretch], 0) if self.pointers else self._frame, index, name

    def _earlier(self, t: int) -> Value:
        if t not in self._known or self.words.is_crowded:
            self._known[t] = self.words.load(*self._place(t))
        return self._known[t]

    def given(self, t: int, constant: Value) -> Value:
        """`constant` is needed next."""
        if self.pointers:
            return self.words.load(*self._place(t))
        word = self.words.read(self.block, t, f"M({t})")
        self.words.fetch_together(word, constant)
        return self.words.store(word, *self._place(t))

    def extended(self, t: int) -> Value:
        words, (sigma_0, sigma_1) = self.words, self.words.sha.small_sigmas
        total = words.add_sigma(self._earlier(t - 16), self._earlier(t - 2), sigma_1)
        words.fetch_together(self._earlier(t - 7), self._earlier(t - 15))
        total = words.add_sigma(words.add(total, self._earlier(t - 7)), self._earlier(t - 15), sigma_0)
        self._known[t] = words.store(total, *self._place(t))
        return self._known[t]

    def advance(self) -> None:
        self.pointers = self.pointers[1:] + self.pointers[:1]
        self._known = {}


class _Rounds:
    def __init__(self, words: HashWords, chain: Sequence[Value], schedule: _Schedule) -> None:
        self.words, self.code, self.schedule = words, words.code, schedule
        free = shelves(words)
        self.first = Four(words, chain[:4], words.in_registers[0], free)
        self.second = Four(words, chain[4:], words.in_registers[1], free)
        self._constants_shelf = next(free) if words.is_crowded else None
        self._point_to_constants(self.code.unary("copy", self.code.address(words.constants())))  # fetched only once
        # Keeping it saves an operation a round, unless it would have to be stored and loaded.
        self.b_xor_c = tuple(map(words.xor, chain[1], chain[2])) if self.first.kept else None

    def _point_to_constants(self, pointer: Word) -> None:
        self._constants_carried = [] if self._constants_shelf else [pointer]
        if self._constants_shelf:
            self._constants_shelf.put((pointer,))

    def _constants(self) -> Word:
        """It points to the K(t) of the pass's first round."""
        return self.words.held(self._constants_shelf.get())[0] if self._constants_shelf else self._constants_carried[0]

    def run(self, rounds: int, *, extending: bool) -> None:
        passes = rounds // self.words.rounds_in_a_pass
        self._enter(self.code.loop(passes, self._leave(), partial(self._pass, extending)))

    def _leave(self) -> list[Word]:
        """The words that cross the edge of a loop in registers."""
        values = [*self.first.leave(), *self.second.leave(), self.b_xor_c or ()]
        return [*self._constants_carried, *self.schedule.pointers, *(word for value in values for word in value)]

    def _enter(self, carried: list[Word]) -> None:
        rest = iter(carried)
        self._constants_carried = [next(rest) for _ in self._constants_carried]
        self.schedule.pointers = [next(rest) for _ in self.schedule.pointers]
        values = zip(*[rest] * self.words.parts, strict=True)
        self.first.enter(values)
        self.second.enter(values)
        self.b_xor_c = next(values, None)

    def _pass(self, extending: bool, carried: list[Word]) -> list[Word]:
        self._enter(carried)
        length = self.words.rounds_in_a_pass
        for t in range(length):
            self.code.note(f"round t + {t}" + ", after its word of the schedule" * extending)
            w = self.schedule.extended(t) if extending else None
            k = self.words.load(Cell(self._constants(), 0), t, f"K(t + {t})")
            self._round(k, w or self.schedule.given(t, k))
        self._point_to_constants(self.code.offset_pointer(self._constants(), self.words.bytes * length))
        self.schedule.advance()
        return self._leave()

    def _round(self, k: Value, w: Value) -> None:
        words, (sigma_0, sigma_1) = self.words, self.words.sha.big_sigmas
        (a, b, c, d), (e, f, g, h) = self.first.values, self.second.values
        total = words.add(words.add(w, k), h)  # a carry joins the first addend, and a proof loses it in a constant
        total = words.add_sigma(total, e, sigma_1)
        total = words.add(total, words.choice(e, f, g))  # T1
        self.second.make_way()
        self.second.push(words.add(total, d))

        total = words.add_sigma(total, a, sigma_0)
        self.first.make_way()  # before Maj, which may then overwrite what is shelved
        majority, a_xor_b = words.majority(a, b, c, self.b_xor_c)
        self.b_xor_c = a_xor_b if self.b_xor_c else None
        self.first.push(words.add(total, majority))
