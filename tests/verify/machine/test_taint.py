"""What the taint machine calls public does not change with the secret bits."""

import random
from contextlib import closing
from pathlib import Path

import pytest

from ecgen_verify.claims import Fault
from ecgen_verify.machine.program import Program
from ecgen_verify.machine.whole.taint import TaintMachine
from verify.machine.benches import BENCHES
from verify.machine.benches.base import edge_value


@pytest.mark.parametrize("target", ["x86-64", "cortex-m4"])
def test_public_bits_do_not_depend_on_secret_ones(target: str, tmp_path: Path) -> None:
    bench, generator = BENCHES[target](target, tmp_path), random.Random(1)
    widths, program = bench.isa.registers.widths, Program(bench.translator, bench.image)
    program.stops = {sample.end for sample in bench.samples}
    pool = {width: [edge_value(generator, width) for _ in range(500)] for width in {1, 8 * bench.word_bytes}}
    partly_secret = 0
    with closing(TaintMachine(program)) as machine:
        for sample in {sample.text.split()[0]: sample for sample in bench.samples if "[" not in sample.text}.values():
            for _ in range(4):
                state, fixed = bench.trial(sample, generator, pool), bench.pointers(sample)[0]
                secrets = {name: generator.choice(pool[widths[name]]) * (name not in fixed) for name in state.registers}
                outcomes = []
                for flip in (0, -1, generator.getrandbits(64)):
                    machine.write(*bench.windows[0][:2], state.memory[0])
                    for name, value in state.registers.items():
                        machine.set(name, value ^ flip & secrets[name], secrets[name])
                    try:
                        pc = machine.run(sample.start, sample.end, sample.target)
                    except Fault:
                        break
                    if machine.leak:
                        break
                    results = [machine.get(name) for name in state.registers]
                    outcomes.append((pc, results))
                for pc, results in outcomes[1:]:
                    assert pc == outcomes[0][0], sample.text
                    for (x, x_secret), (y, y_secret) in zip(results, outcomes[0][1], strict=True):
                        assert not (x ^ y) & ~(x_secret & y_secret), sample.text
                    partly_secret += 1
    assert partly_secret > 500
