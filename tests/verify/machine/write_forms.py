"""Writes the prover's lists of tested forms from the samples: `python -m verify.machine.write_forms` in tests/.

Its arguments may name the targets.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ecgen_verify.machine.isa.base import FORMS, Meaning
from verify.machine.benches import BENCHES
from verify.machine.benches.base import Bench, Sample

# The prover runs these against a model of what machines answer, which no one machine can test.
_MODELLED = {"x86-64": {"cpuid", "xgetbv"}}


def meanings(bench: Bench, sample: Sample) -> Iterator[Meaning]:
    address = sample.start
    while address < sample.end:
        for meaning in bench.isa.decode(bench.image.read_only(bench.isa.code_address(address), 18), address):
            address += meaning.size
            yield meaning


def sampled_forms(bench: Bench) -> set[str]:
    forms = {meaning.form for sample in bench.samples for meaning in meanings(bench, sample)}
    return forms | _MODELLED.get(bench.isa.name, set())


def main() -> None:
    for target in sys.argv[1:] or BENCHES:
        with tempfile.TemporaryDirectory() as name:
            bench = BENCHES[target](target, Path(name))
        shapes = defaultdict(list)
        for mnemonic, _, shape in sorted(
            form.rpartition(" ") if " " in form else (form, "", "") for form in sampled_forms(bench)
        ):
            shapes[mnemonic].append(shape)
        lines = [f"{mnemonic}: {' | '.join(listed)}".strip() for mnemonic, listed in shapes.items()]
        header = "# Written by tests/verify/machine/write_forms.py from the samples that the tests run."
        (FORMS / f"{bench.isa.name}.txt").write_text("\n".join([header, *lines, ""]))


if __name__ == "__main__":
    main()
