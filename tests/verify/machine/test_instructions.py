"""The meaning of every admitted instruction form, against real execution on edge values."""

import random
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from ecgen_verify.algebra.evaluate import Simulation
from ecgen_verify.claims import Claim, Fault
from ecgen_verify.graph import Graph
from ecgen_verify.machine.execute import Run
from ecgen_verify.machine.isa import x86_features
from ecgen_verify.machine.isa.base import tested_forms as admitted_forms
from ecgen_verify.machine.lookups import Lookups
from ecgen_verify.machine.memory import Region
from ecgen_verify.machine.program import Program
from ecgen_verify.machine.terms import Op
from ecgen_verify.machine.values import Values
from ecgen_verify.machine.whole.taint import TaintMachine
from support import targets
from verify.machine.benches import BENCHES
from verify.machine.benches.base import Bench, Sample, State, edge_value
from verify.machine.write_forms import meanings, sampled_forms

Trials = list[tuple[State, State]]  # before and after


# The Cortex-M33 is admitted the M4's forms, so only the slow tests run them again.
@pytest.fixture(scope="module", params=targets(BENCHES, slow=["cortex-m33"]))
def bench(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Bench:
    return BENCHES[request.param](request.param, tmp_path_factory.mktemp("bench"))


def host_features() -> int:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    names = {"adx": "ADX", "pclmulqdq": "PCLMUL", "sha_ni": "SHA", "avx2": "AVX2", "vpclmulqdq": "VPCLMUL"}
    return sum(getattr(x86_features, feature) for flag, feature in names.items() if flag in flags)


def real_trials(bench: Bench, count: int, every_sample: bool) -> Iterator[tuple[Sample, Trials]]:
    generator, present = random.Random(count), host_features()
    pool = {width: [edge_value(generator, width) for _ in range(4000)] for width in {1, 8 * bench.word_bytes}}
    runnable = [
        sample
        for sample in bench.samples
        if all(mask & present for meaning in meanings(bench, sample) for mask in meaning.needs)
    ]
    if not every_sample:
        runnable = list({tuple(each.form for each in meanings(bench, sample)): sample for sample in runnable}.values())
    for first in range(0, len(runnable), 500):
        chosen = runnable[first : first + 500]
        given = [(sample, bench.trial(sample, generator, pool)) for sample in chosen for _ in range(count)]
        pairs = list(zip((state for _, state in given), bench.execute(given), strict=True))
        yield from ((sample, pairs[count * place : count * (place + 1)]) for place, sample in enumerate(chosen))


def differences_when_run(bench: Bench, program: Program, sample: Sample, trials: Trials) -> Iterator[str]:
    """The prover's executor. What differs between the trials is symbolic, and is evaluated afterwards."""
    graph, first = Graph(), trials[0][0]
    simulation, run = Simulation(graph, len(trials)), Run(program, Values(graph), Lookups(graph, 1), [0])

    def datum(numbers: list[int], width: int):
        if len(set(numbers)) == 1:
            return numbers[0]
        simulation.assign(value := graph.input("", width), numbers)
        return value

    def number(memory: bytes, at: int) -> int:
        return int.from_bytes(memory[at : at + bench.word_bytes], "big" if bench.isa.big_endian else "little")

    widths, step = bench.isa.registers.widths, bench.word_bytes
    for name in first.registers:
        run[name] = datum([before.registers[name] for before, _ in trials], widths[name])
    regions = [run.memory.add(Region("window", *window)) for window in bench.windows]
    touches = any(s.op in (Op.LOAD, Op.STORE) for meaning in meanings(bench, sample) for s in meaning.effects.steps)
    words = [(index, at) for index, region in enumerate(regions) for at in range(0, region.size, step) if touches]
    for index, at in words:
        stored = datum([number(before.memory[index], at) for before, _ in trials], 8 * step)
        run.memory.write(regions[index], at, stored, 8 * step)
    pc = sample.start
    while pc not in (sample.end, sample.target):
        pc = run.run_block(program.block(pc))
    outcomes = [("pc", pc, 64, [after.pc for _, after in trials])]
    outcomes += [(name, run[name], widths[name], [a.registers[name] for _, a in trials]) for name in first.registers]
    for index, at in words:
        expected = [number(after.memory[index], at) for _, after in trials]
        outcomes.append((f"memory at {at}", run.memory.read(regions[index], at, 8 * step), 8 * step, expected))
    for name, result, width, expected in outcomes:
        value = run.values.bits(result, width)
        # Unset bits stand for what the architecture leaves undefined.
        if min(value) >= 0 and (got := simulation(value)) != expected:
            yield f"{name}: {next(f'{x:#x}, not {y:#x}' for x, y in zip(got, expected, strict=True) if x != y)}"


def differences_when_tracked(
    bench: Bench, machine: TaintMachine, sample: Sample, before: State, after: State
) -> Iterator[str]:
    for name, value in before.registers.items():
        machine.set(name, value)
    for (space, address, _), data in zip(bench.windows, before.memory, strict=True):
        machine.write(space, address, data)
    if machine.run(sample.start, sample.end, sample.target) != after.pc:
        yield "pc"
    for name in before.registers:
        value, undefined = machine.get(name)
        if (value ^ after.registers[name]) & ~undefined:
            yield f"{name}: {value:#x}, not {after.registers[name]:#x}"
    if [machine.read(*window)[0] for window in bench.windows] != after.memory:
        yield "memory"


def unexplained_cycles(bench: Bench, sample: Sample, trials: Trials) -> bool:
    """Musashi counts cycles: where they vary, a timing rule must have said so."""
    steps = [step.op for meaning in meanings(bench, sample) for step in meaning.effects.steps]
    if Op.BIT_CYCLES in steps and sample.text.split()[1][0] == "d":
        source = sample.text.split()[1][:2]
        return len({after.cycles - 2 * (before.registers[source] & 0xFFFF).bit_count() for before, after in trials}) > 1
    return len({after.cycles for _, after in trials}) > 1 and not {Op.BIT_CYCLES, Op.PUBLIC, Op.JUMP} & set(steps)


@pytest.mark.parametrize(("count", "every_sample"), [(12, False), pytest.param(64, True, marks=pytest.mark.slow)])
def test_meaning_matches_real_execution(bench: Bench, count: int, every_sample: bool) -> None:
    program = Program(bench.translator, bench.image)
    program.stops = {sample.end for sample in bench.samples}
    wrong = {}
    with closing(TaintMachine(program)) as machine:
        for sample, trials in real_trials(bench, count, every_sample):
            found = [each for pair in trials[::4] for each in differences_when_tracked(bench, machine, sample, *pair)]
            try:
                found += differences_when_run(bench, program, sample, trials)
                alone = trials[:1]
            except Fault as fault:
                assert fault.claim == Claim.TIMING, f"{sample.text}: {fault}"
                alone = trials  # it branches, so each trial goes by itself
            found += [each for pair in alone for each in differences_when_run(bench, program, sample, [pair])]
            found += ["cycles"] * unexplained_cycles(bench, sample, trials)
            if found:
                wrong[sample.text] = found[0]
    assert not wrong, "\n".join(f"{text}: {what}" for text, what in wrong.items())


def test_admitted_forms_are_those_sampled(bench: Bench) -> None:
    assert sampled_forms(bench) == admitted_forms(bench.isa.name), "run write_forms.py"
