"""With `variant=looped`, a Cortex-M runs its formulas from lists of steps."""

import json
import shutil

import pytest

from support import build, ecgen

SMALL = {"parts": "verify", "variant": "looped", "tables": 0}


def fused_in(folder):
    return set(json.loads((folder / "manifest.json").read_text())["runtime"].get("fused", ()))


@pytest.mark.parametrize(
    ("curve", "target"),
    [
        ("secp160r1", "cortex-m0"),  # an element's size is no power of two
        *(pytest.param(*case, marks=pytest.mark.slow) for case in [("secp256k1", "cortex-m4"), ("b163", "cortex-m3")]),
    ],
)
def test_the_lists_are_proved_and_a_wrong_step_is_not(curve, target, tmp_path):
    folder = shutil.copytree(build(curve, target, **SMALL), tmp_path / "folder")
    assert len(fused_in(folder)) >= 2
    assert ecgen("test", folder, "--only", "verify", "--rounds", 1).exit_code == 0
    assert ecgen("verify", folder, "--jobs", 1, "--only", "fused").exit_code == 0
    kernels = folder / f"{curve}_kernels.S"
    before, digits = kernels.read_text().rsplit(".hword  0x", 1)
    kernels.write_text(f"{before}.hword  0x{int(digits[:4], 16) ^ 1:x}{digits[4:]}")
    result = ecgen("verify", folder, "--jobs", 1, "--only", "compare_x_fused")
    assert result.exit_code == 1
    assert "is not what compare_x leaves there" in result.output


@pytest.mark.parametrize("option", [{"fuse": "no"}, {"addressing": "execute_only"}])
def test_the_formulas_stay_in_c(option):
    assert not fused_in(build("secp160r1", "cortex-m0", **SMALL, **option))
