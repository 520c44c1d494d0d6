"""One path through a proof: what is known on it, what it must show, and where it forks.

A fork is taken by running the proof again. Every answer that the solver gave on the way is kept in a trail, so the
second run reaches the fork without asking again.
"""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

import z3

from ecgen_verify.claims import Claim, Fault
from ecgen_verify.functions.executor.linear import Linear
from ecgen_verify.functions.executor.terms import Number, Term, Truth, all_of, folded, implies, negation

# In the solver's own steps, so that a result does not depend on the machine.
QUICK_STEPS = 400_000
_LINEAR_STEPS = 100_000
MOST_STEPS = 400_000_000
MOST_PATHS = 20_000
_MOST_VALUES = 1024

Trail = list[tuple[str, Any]]  # the place of each question, and its answer


class Refuted(Fault):
    def __init__(self, claim: Claim, detail: str, location: str, inputs: Mapping[str, str] | None = None) -> None:
        super().__init__(claim, detail, location)
        self.inputs = inputs


class PathEnd(Exception):
    """Nothing more is to be shown on this path."""


@dataclass
class Search:
    """What the paths of one proof share."""

    pending: list[Trail] = field(default_factory=lambda: [[]])
    paths: int = 0
    queries: int = 0
    verbose: bool = False
    linear: Linear = field(default_factory=Linear)


class _Solver:
    """Keeps what it has been told between questions."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._told: dict[int, int] = {}

    @cached_property
    def _solver(self) -> Any:
        solver = z3.SimpleSolver()
        solver.set("rlimit", self._steps)
        return solver

    def check(self, asked: list[Truth], *growing: list[Term]) -> tuple[Any, Any]:
        """Each time it is given the same lists of facts, which may have grown."""
        solver = self._solver
        for i, facts in enumerate(growing):
            solver.add(*facts[self._told.get(i, 0) :])
            self._told[i] = len(facts)
        solver.push()
        solver.add(*asked)
        answer = solver.check()
        model = solver.model() if answer == z3.sat else None
        solver.pop()
        return answer, model


class Path:
    def __init__(self, search: Search, trail: Trail) -> None:
        self.search, self.trail, self._position = search, trail, 0
        self.location = ""
        self.facts: list[Term] = []
        self.inputs: dict[str, Callable[[Any], str]] = {}  # how to show each in a model
        self.preferences: list[Truth] = []  # that make a counter-example easy to try
        self._conditions: list[Truth] = []  # under which the code now runs, where both arms of a choice are taken
        self._known: set[int] = set()
        self._names: dict[str, int] = {}
        self._by_bits, self._by_integers = _Solver(QUICK_STEPS), _Solver(_LINEAR_STEPS)
        self._linear_facts: list[Term] = []
        self._definitions: list[Term] = []
        self._defined: set[int] = set()

    @property
    def replaying(self) -> bool:
        return self._position < len(self.trail)

    @property
    def is_merging(self) -> bool:
        """Whether the code that now runs does so only under a condition, so that what it learns may not last."""
        return any(each is not True for each in self._conditions)

    def name(self, stem: str) -> str:
        count = self._names[stem] = self._names.get(stem, 0) + 1
        return stem if count == 1 else f"{stem}!{count}"

    def fresh(self, stem: str, sort: Any) -> Term:
        return z3.Const(self.name(stem), z3.BitVecSort(sort) if isinstance(sort, int) else sort)

    def learn(self, truth: Truth) -> None:
        truth = implies(all_of(*self._conditions), truth)
        if isinstance(truth, int) and truth:
            return
        fact = z3.BoolVal(False) if isinstance(truth, int) else truth
        if fact.get_id() not in self._known:
            self._known.add(fact.get_id())
            self.facts.append(fact)

    @contextmanager
    def provided(self, condition: Truth) -> Iterator[None]:
        self._conditions.append(condition)
        try:
            yield
        except PathEnd:
            self.fail("a loop with an invariant lies in a branch that is merged", Claim.DEFINED)
        finally:
            self._conditions.pop()

    # The solver.

    def _check(self, truth: Truth, thorough: bool, using: list[Truth] | None = None) -> tuple[Any, Any]:
        """Whether the truth can hold on this path, and a model if so."""
        self.search.queries += 1
        start, asked, answer = time.process_time(), [*self._conditions, truth], z3.unknown
        if using is None:
            answer, model = self._check_as_integers(asked)
        if using is None and answer != z3.unsat:
            answer, model = self._by_bits.check(asked, self.facts)
        if answer == z3.unknown:
            # A solver that is asked only once may rewrite the whole question first.
            solver = z3.Solver()
            solver.set("rlimit", MOST_STEPS if thorough else 4 * QUICK_STEPS)
            solver.add(*(self.facts if using is None else using), *asked)
            answer = solver.check()
            model = solver.model() if answer == z3.sat else None
        if self.search.verbose and (spent := time.process_time() - start) > 0.1:
            text = " ".join(truth.sexpr().split()) if z3.is_expr(truth) else truth  # str() of a large term is slow
            print(f"  {spent:.2f} s, {answer}, at {self.location}: {text!s:.200}", file=sys.stderr)
        return answer, model

    def _check_as_integers(self, asked: list[Truth]) -> tuple[Any, Any]:
        linear = self.search.linear

        def translated(truth: Truth) -> Truth:
            if isinstance(truth, int):
                return truth
            meaning, needed = linear.translated(truth)
            self._definitions += [linear.definitions[i] for i in sorted(needed - self._defined)]
            self._defined |= needed
            return meaning

        self._linear_facts += map(translated, self.facts[len(self._linear_facts) :])
        return self._by_integers.check(list(map(translated, asked)), self._linear_facts, self._definitions)

    def possible(self, truth: Truth = True) -> bool:
        """False only if it is shown not to be. For the end of a path; elsewhere, `follows` can be replayed."""
        return bool(self._check(truth, thorough=False)[0] != z3.unsat)

    def _answer(self, find: Callable[[], Any]) -> Any:
        if not self.replaying:
            self.trail.append((self.location, find()))
        location, answer = self.trail[self._position]
        if location != self.location:
            raise Fault(Claim.DEFINED, "not proved: a path took another course when it was run again", self.location)
        self._position += 1
        return answer

    def _put_off(self, answer: Any) -> None:
        self.search.pending.append([*self.trail, (self.location, answer)])

    def _settled(self, truth: Truth) -> Truth:
        if not isinstance(truth, int) and truth.get_id() in self._known:
            return True
        return folded(truth)

    # Questions.

    def follows(self, truth: Truth, thorough: bool = False) -> bool:
        """True only if it is shown."""
        truth = self._settled(truth)
        if isinstance(truth, int):
            return bool(truth)
        return bool(self._answer(lambda: self._check(z3.Not(truth), thorough)[0] == z3.unsat))

    def prove(self, truth: Truth, what: str, claim: Claim = Claim.VALUE, using: list[Truth] | None = None) -> None:
        """`what` says what is wrong if it does not hold. The caller has shown all that is in `using`."""
        if self.replaying:
            return
        truth = self._settled(truth)
        if isinstance(truth, int) and truth:
            return
        answer, model = self._check(negation(truth), thorough=True, using=using)
        if answer == z3.sat:
            model = self._check(all_of(negation(truth), *self.preferences), thorough=False)[1] or model
            inputs = {name: show(model) for name, show in self.inputs.items()} if using is None else None
            raise Refuted(claim, what, self.location, inputs or None)
        if answer != z3.unsat:
            raise Refuted(claim, f"not proved: the solver cannot rule out that {what}", self.location)

    def fail(self, what: str, claim: Claim = Claim.VALUE) -> NoReturn:
        """Unless no input takes this path."""
        self.prove(False, what, claim)
        if self._conditions or self.replaying:
            raise Refuted(claim, what, self.location)
        raise PathEnd

    def branch(self, truth: Truth) -> bool:
        truth = self._settled(truth)
        if isinstance(truth, int):
            return bool(truth)

        def decide() -> bool:
            if not self.possible(truth):
                return False
            if self.possible(z3.Not(truth)):
                self._put_off(False)
            return True

        taken: bool = self._answer(decide)
        self.learn(truth if taken else z3.Not(truth))
        return taken

    def choose(self, count: int) -> int:
        """Each number below `count`, on a path of its own."""

        def first() -> int:
            for other in reversed(range(1, count)):
                self._put_off(other)
            return 0

        return int(self._answer(first))

    def values(self, number: Term) -> list[int]:
        """All that the number can be."""

        def find() -> list[int]:
            found: list[int] = []
            while len(found) <= _MOST_VALUES:
                answer, model = self._check(all_of(*(number != value for value in found)), thorough=True)
                if answer == z3.unsat:
                    return sorted(found)
                if answer != z3.sat:
                    break
                found.append(model.eval(number, model_completion=True).as_long())
            raise Refuted(Claim.DEFINED, "not proved: a number has too many values to try each", self.location)

        return list(self._answer(find))

    def split(self, number: Number) -> int:
        """Each value of the number, on a path of its own."""
        number = folded(number)
        if isinstance(number, int):
            return number
        values = self.values(number)
        if not values:
            self.fail("a number has no value")
        value = values[self.choose(len(values))]
        self.learn(number == value)
        return value


def explore(search: Search, follow: Callable[[Trail], None]) -> None:
    while search.pending:
        search.paths += 1
        if search.paths > MOST_PATHS:
            raise Fault(Claim.VALUE, f"not proved: there are more than {MOST_PATHS} paths")
        try:
            follow(search.pending.pop())
        except PathEnd:
            continue
