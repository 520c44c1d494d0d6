"""Inversion by Bernstein and Yang's division steps ("Fast constant-time gcd computation and modular inversion").

Signed numbers are stored plus a bias, so that every target's unsigned sums of products serve.
"""

from dataclasses import replace

from ecgen.fields.arithmetic import Maker
from ecgen.fields.modular.reducer import settle
from ecgen.fields.prime.arithmetic import PrimeArithmetic
from ecgen.ir.builder import Builder
from ecgen.ir.ops import Term
from ecgen.ir.routine import Kernel, Loop, Program, Step
from ecgen.ir.values import Buffer, Operand, Span, words_for

_MOST_WORDS_THAT_MATTER = 24


def steps_needed(bits: int) -> int:
    """The bound for the half-delta form, from Wuille's convex-hull analysis."""
    return (45907 * bits + 30179) // 19929


class DivstepInversion:
    def __init__(self, field: PrimeArithmetic) -> None:
        self.field, self.modulus, self.bits = field, field.p, field.layout.word_bits
        self.steps = self.bits - 2 - (self.bits - 2) % field.scope.divsteps_run
        self.batches = -(-steps_needed(self.modulus.bit_length()) // self.steps)
        # The bias must leave the lowest word alone.
        self.bias_bits = max(self.modulus.bit_length(), self.bits)
        self.biased_bound = (2 << self.bias_bits) - 1
        long, short = words_for(self.biased_bound, self.bits), words_for(self.modulus, self.bits)
        self.words = dict(u=1, v=1, q=1, r=1, zeta=max(1, 16 // self.bits), f=long, g=long, d=short, e=short)  # noqa: C408
        self.offsets = {part: sum(list(self.words.values())[:i]) for i, part in enumerate(self.words)}
        self.state = Buffer("state", "word", sum(self.words.values()), writes=True)

    def makers(self) -> dict[str, Maker]:
        return {
            "inv": self._inverse,
            "divsteps_start": self._start,
            "divsteps": self._matrix,
            "divsteps_fg": self._update_fg,
            "divsteps_de": self._update_de,
            "divsteps_de_next": self._update_de_and_matrix,
            "divsteps_finish": self._finish,
        }

    @property
    def _facts(self) -> dict[str, object]:
        state = {part: {"offset": self.offsets[part], "words": words} for part, words in self.words.items()}
        return {"steps": self.steps, "batches": self.batches, "bias_bits": self.bias_bits, "state": state}

    def _done(self, build: Builder, operation: str, *contract: str) -> Kernel:
        parts = ", ".join(f"{part} at {offset}" for part, offset in self.offsets.items())
        kernel = build.finish(self.field.name_of(operation), *contract, f"Words of state: {parts}.", facts=self._facts)
        # An inversion costs the square of the length and a point multiplication its cube.
        negligible = operation == "divsteps_fg" and self.words["d"] > _MOST_WORDS_THAT_MATTER
        return replace(kernel, rare=negligible or operation in ("divsteps_start", "divsteps_finish"))

    def _load(self, build: Builder, part: str, bound: int) -> Span:
        return build.load(self.state, bound, self.offsets[part], f"{part}_in")

    def _store(self, build: Builder, part: str, value: Operand) -> None:
        build.store(self.state, value, self.offsets[part], self.words[part])

    def _row(self, build: Builder, parts: str) -> tuple[Span, Span]:
        return self._load(build, parts[0], 2 << self.steps), self._load(build, parts[1], 2 << self.steps)

    def _ones(self, part: str) -> int:
        return (1 << self.words[part] * self.bits) - 1

    def _inverse(self) -> Program:
        # Scalars are inverted only where there is a workspace, which can hold the state for the time that it takes.
        field, is_lent = self.field, self.field.scope.static_frames and self.field.layout.name == "sc"
        state = replace(self.state, reads=False) if is_lent else replace(self.state, scratch=True)
        r, a = field.layout.result(), field.layout.element("a")
        matrix, fg, de, de_next = (field.call(f"divsteps{stage}", state) for stage in ("", "_fg", "_de", "_de_next"))
        batches: tuple[Step, ...] = (Loop(self.batches, (matrix, fg, de)),)
        if field.scope.fills_divsteps and not field.looped and self.batches > 2:
            batches = (matrix, fg, Loop(self.batches - 1, (de_next, fg)), de)
        steps = (field.call("divsteps_start", state, a), *batches, field.call("divsteps_finish", r, state))
        meaning = f"r = 1 / a, and 0 for 0, by {self.batches} batches of {self.steps} division steps"
        if is_lent:
            contract, facts = (f"{meaning}. Overwrites state", field.bounds), self._facts | {"lent_words": state.words}
            return Program(field.name_of("inv"), contract, (r, a, state), (), steps, facts)
        return Program(field.name_of("inv"), (meaning, field.bounds), (r, a), (state,), steps, self._facts)

    def _start(self) -> Kernel:
        a = self.field.layout.element("a")
        build = self.field.builder(state := replace(self.state, reads=False), a)
        bias = 1 << self.bias_bits
        # Each batch divides d and e by a whole word, more than it divides f and g.
        e = self.field.layout.factor**2 * pow(2, (self.bits - self.steps) * self.batches, self.modulus) % self.modulus
        g = build.sum("g", [Term(self.field.canonical(build, a)), Term(build.constant(bias))])
        build.store(state, g, self.offsets["g"], self.words["g"])
        for part, number in (("zeta", self._ones("zeta")), ("f", self.modulus + bias), ("d", 0), ("e", e)):
            build.store(state, build.constant(number), self.offsets[part], self.words[part])
        return self._done(
            build, "divsteps_start", f"zeta = -1, f = the modulus, g = a, d = 0; f and g plus 2^{self.bias_bits}"
        )

    def _next_matrix(self, build: Builder) -> Span:
        zeta = self._load(build, "zeta", self._ones("zeta"))
        f, g = (self._load(build, part, (1 << self.bits) - 1) for part in "fg")
        return build.divsteps("matrix", zeta, f, g, self.steps)

    def _matrix(self) -> Kernel:
        build = self.field.builder(self.state)
        matrix = self._next_matrix(build)
        build.store(self.state, matrix, 0, matrix.words)
        return self._done(
            build, "divsteps", f"u, v, q, r = the matrix of the next {self.steps} steps, each plus 2^{self.steps}"
        )

    def _update_fg(self) -> Kernel:
        build, k, words = self.field.builder(self.state), self.steps, self.words["f"]
        f, g = (self._load(build, part, self._ones(part)) for part in "fg")
        build.note("With the biases B and K = 2^steps: new + B = (uf + vg - (u + v) B) / K + 3B - (f + g)")
        bias = 1 << self.bias_bits
        owed = build.sum(
            "owed", [Term(build.constant(3 * bias)), Term(f, negative=True), Term(g, negative=True)], words=words
        )
        results = []
        for name, parts in (("f", "uv"), ("g", "qr")):
            x, y = self._row(build, parts)
            offset, shift = divmod(self.bias_bits, self.bits)
            row_sum = build.sum(f"{parts}_sum", [Term(x), Term(y)])
            row_bias = Term(build.bits(f"{parts}_bias", row_sum, 0, at=shift), None, offset, negative=True)
            scaled = build.sum(f"{name}_scaled", [Term(f, x), Term(g, y), row_bias], words=words + 1)
            quotient = build.bits(f"{name}_quotient", scaled, k, words * self.bits)
            results.append(build.sum(f"{name}_new", [Term(quotient), Term(owed)], words=words))
        for name, result in zip("fg", results, strict=True):
            self._store(build, name, result)
        return self._done(build, "divsteps_fg", f"f, g = (uf + vg) / 2^{k}, (qf + rg) / 2^{k}")

    def _apply_to_de(self, build: Builder) -> None:
        modulus = self.modulus
        d, e = (self._load(build, part, modulus - 1) for part in "de")
        build.note(
            "Adding 2^steps * (2M - d - e) takes the matrix's bias away, and leaves the sum below 2^word_bits * M"
        )
        rest = build.sum("rest", [Term(build.constant(2 * modulus)), Term(d, negative=True), Term(e, negative=True)])
        shifted = build.bits("shifted", rest, 0, at=self.steps)
        results = []
        for name, parts in (("d", "uv"), ("e", "qr")):
            x, y = self._row(build, parts)
            divided = build.montgomery(
                f"{name}_divided", [Term(shifted), Term(d, x), Term(e, y)], modulus, 1, 2 * modulus - 1
            )
            results.append(settle(build, divided, modulus, modulus - 1))
        for name, result in zip("de", results, strict=True):
            self._store(build, name, result)

    def _update_de(self) -> Kernel:
        build = self.field.builder(self.state)
        self._apply_to_de(build)
        return self._done(
            build, "divsteps_de", f"d, e = (ud + ve) / 2^{self.bits}, (qd + re) / 2^{self.bits}, both reduced"
        )

    def _update_de_and_matrix(self) -> Kernel:
        """Each step waits on the one before. The last batch's update of d and e gives the core work in that time."""
        build = self.field.builder(self.state)
        matrix = self._next_matrix(build)
        self._apply_to_de(build)
        build.store(self.state, matrix, 0, matrix.words)
        return self._done(build, "divsteps_de_next", "The work of divsteps_de, and then that of divsteps")

    def _finish(self) -> Kernel:
        r, state = self.field.layout.result(), replace(self.state, writes=False)
        build = self.field.builder(r, state)
        offset, shift = divmod(self.bias_bits, self.bits)
        top = build.load(state, (1 << self.bits) - 1, self.offsets["f"] + offset, "f_top")
        d = build.load(state, self.modulus - 1, self.offsets["d"], "d_in")
        negated = build.modular_difference("negated", build.constant(0), d, self.modulus)
        build.store(r, build.select("inverse", build.bits("positive", top, shift, 1), negated, d))
        return self._done(build, "divsteps_finish", "r = d if f is positive, else -d")
