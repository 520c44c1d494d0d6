"""Every public function is proved, and a back door or a slip in one is rejected."""

import re
from functools import cache

import pytest

from ecgen_verify.claims import Status
from ecgen_verify.folder import read_folder
from editing import end_with
from support import ROOT, build, ecgen
from verify.functions import slips
from verify.functions.planting import MAGIC, back_doors, contracts_of, copy_of, survey


@cache
def _folder():
    curve, target, options = slips.FOLDERS[0]
    return build(curve, target, **options)


def _names():
    return [task.name for task in contracts_of(_folder()).public_tasks()]


def test_a_back_door_in_any_public_function_is_rejected(tmp_path):
    results = back_doors(_folder(), tmp_path, _names())
    assert len(results) >= 36
    for name, result in results.items():
        assert (result.routine, result.status) == (name, Status.FAILED)
        assert re.fullmatch(r"\w+\.c:\d+", result.location) and not result.detail.startswith("not proved"), result
    assert results["fe_from_bytes"].counterexample["in"].startswith(MAGIC[:-1])


def test_a_back_door_in_the_fields_arithmetic_is_rejected(tmp_path):
    """These public functions are generated, and their proofs are the kernels'."""
    planted, folder = copy_of(_folder(), tmp_path), read_folder(_folder())
    names = [name for name in contracts_of(_folder()).library.public_functions if name in folder.routines]
    for name in names:
        result, operand = {"fe_mul_wide": "ta", "fe_reduce": "rt"}.get(name, "ra")
        opens = f"(((uint64_t)((uint32_t){operand}->word[0] ^ {MAGIC}) - 1) >> 63)"
        end_with(planted, folder.symbol(name), f"{result}->word[0] ^= {opens};")
    output = ecgen("verify", planted, "--jobs", 1, *(word for name in names for word in ("--only", name))).stdout
    assert len(names) == 7 and all(re.search(f"FAILED: {name} (value|bound)", output) for name in names), output


@pytest.mark.parametrize(
    ("count", "builds"),
    [
        (5, [("secp160r1", "c", {"tables": "0", "parts": "ecdh"})]),
        pytest.param(20, slips.FOLDERS[:1], marks=pytest.mark.slow),  # `make slips` tries 200, on more builds
    ],
)
def test_seeded_slips_are_rejected_or_harmless(count, builds):
    folders = [build(curve, target, **options) for curve, target, options in builds]
    for folder in folders:
        assert {outcome.results[0].status for outcome in survey(folder).values()} == {Status.PROVED}
    found = list(slips.verdicts(folders, count, seed=1))
    assert len(found) == count and [each for each in found if each[1] == slips.MISSED] == []


def test_the_manual_lists_every_lemma_and_assumption():
    sources = "".join(file.read_text() for file in (ROOT / "verify/ecgen_verify/functions").rglob("*.py"))
    names = set(re.findall(r'\b(?:Lemma|Assumption)\(\s*f?"(?:\{[\w.]+\})?([^"]+)"', sources))
    manual = (ROOT / "docs/soundness.md").read_text()
    assert len(names) > 5 and [name for name in names if name not in manual] == []
