"""A field's kernels for one target."""

import random
from collections import defaultdict

from ecgen.emit.plan import target_for
from ecgen.fields.library import Library
from ecgen.fields.scope import Price, Scope
from ecgen.ir.routine import Kernel
from ecgen.model.resolve import parse_assignment, resolve
from exact import check_field
from kernels.calls import edge_calls, interpreted
from kernels.runners import runner_for
from samples import describe

CALLS_FROM_PROGRAMS = 8  # that are kept for each kernel: an inversion makes hundreds


class Rig:
    """The interpreter is checked against exact arithmetic. Its calls of kernels are then repeated on the target."""

    def __init__(self, name, field, settings, scratch, order=None):
        described = describe(field)
        self.options = resolve(described, name, [parse_assignment(each) for each in settings.split()])
        self.target = target = target_for(described, name, self.options)
        self._compiled = {}
        limits = (target.word_products, target.dividend_words, target.unroll_limit)
        offered = ("bit_matrices", "splits_products", "splits_by_differences", "divsteps_run", "fills_divsteps")
        offers = {name: getattr(target, name) for name in offered}
        scope = Scope(target.word_bits, self.options, *limits, self._price, **offers)
        self.library = Library(field, order, scope)
        self.space = "sc" if order else "fe"
        self.runner = runner_for(target, scratch)
        self.cycles = defaultdict(set)  # by routine; a host counts none

    def compiled(self, kernel):
        if id(kernel) not in self._compiled:
            self._compiled[id(kernel)] = self.target.compile(kernel)
        return self._compiled[id(kernel)]

    def _price(self, kernel):
        compiled = self.compiled(kernel)
        return Price(compiled.cycles, compiled.size, compiled.table_bytes)

    def check(self, rounds=6, inversions=1, seed=0):
        direct, nested = [], defaultdict(list)

        def call(operation, *buffers):
            routine = self.library.find(f"{self.space}_{operation}")
            if isinstance(routine, Kernel):
                direct.append(interpreted(routine, buffers))
            else:
                self._walk(routine, buffers, nested)

        check_field(self.library.fields[self.space].layout, call, rounds, inversions, seed)
        rng = random.Random(seed)
        calls = direct + [
            each for made in nested.values() for each in rng.sample(made, len(made))[:CALLS_FROM_PROGRAMS]
        ]
        kernels = [self.library.find(name) for name in dict.fromkeys(each.name for each in calls)]
        self.replay(kernels, calls + [each for kernel in kernels for each in edge_calls(kernel, rounds)])

    def _walk(self, routine, buffers, calls):
        if isinstance(routine, Kernel):
            calls[routine.name].append(interpreted(routine, buffers))
            return
        memory = dict(zip(routine.parameters, buffers, strict=True)) | {b: [0xA5] * b.words for b in routine.scratch}
        for call in routine.calls():
            self._walk(self.library.find(call.routine), call.operands(memory), calls)

    def replay(self, kernels, calls, fused=()):
        """Each call leaves the arena as the interpreter did, and takes one time for all operands."""
        assert calls
        for call, memory, cycles in self.runner.run([self.compiled(kernel) for kernel in kernels], fused, calls):
            assert memory == call.packed(call.after, self.runner.byte_order), (call.name, call.before)
            self.cycles[call.name].add(cycles)
        if self.options.constant_time:
            assert {name: counts for name, counts in self.cycles.items() if len(counts) > 1} == {}
