"""A public function is proved only as far as all that it rests on is."""

import json
from dataclasses import replace

import pytest

from ecgen_verify.functions import registry
from editing import edit, end_with
from support import build, ecgen, saved
from verify.functions.planting import MAGIC, copy_of

FIELD = "name: e\nfield: {kind: prime, p: 2^61 - 1}\n"


@pytest.fixture
def folder(tmp_path):
    return copy_of(build(saved(FIELD), "c"), tmp_path)


def values(folder, *arguments, status=0):
    """The result for each function's value."""
    result = ecgen("verify", folder, "--jobs", 1, "--json", folder.parent / "j", *arguments)
    assert result.exit_code == status, result.output
    (report,) = json.loads((folder.parent / "j").read_text())["folders"]
    return {row["routine"]: row for row in report["results"] if row["claim"] == "value"}


def test_a_harmless_edit_passes_and_comes_from_the_cache(folder):
    edit(folder, "e_fe_from_bytes", r"if \(too_large\)", "if (too_large + 1 == 2 && in)")
    edit(folder, "e_bytes_less", "return borrow;", "return borrow ? 1 : 0;")
    for _ in range(2):
        rows = values(folder, "--only", "fe_from_bytes", "--strict", "--cache", folder.parent / "cache")
        assert {rows[name]["status"] for name in ("fe_from_bytes", "bytes_less")} == {"proved"}
        assert {"bytes_less(8)", "fe_encode", "sizes"} <= set(rows["fe_from_bytes"]["rests_on"])


@pytest.mark.parametrize(
    ("place", "statement"), [("fe_encode", "r->word[0] ^= 1u;"), ("words_from_bytes", "words[-1] ^= 1u;")]
)
def test_a_fault_beneath_a_public_function_is_its_own(folder, place, statement):
    end_with(folder, f"e_{place}", statement)
    rows = values(folder, "--only", "fe_from_bytes", status=1)
    assert rows[place]["status"] == rows["fe_from_bytes"]["status"] == "failed"
    assert f"rests on {place}" in rows["fe_from_bytes"]["detail"]


def test_a_function_cannot_rest_on_itself(folder):
    edit(folder, "e_fe_to_bytes", r"\{", f"{{ if (a->word[0] == {MAGIC}) {{ e_fe_to_bytes(out, a); return; }}")
    assert "calls itself" in values(folder, "--only", "fe_to_bytes", status=1)["fe_to_bytes"]["detail"]


def test_a_contract_without_a_proof_leaves_its_callers_unchecked(folder, monkeypatch):
    contracts = [
        replace(each, unproved="no proof") if "bytes_less" in each.names else each for each in registry._all_contracts()
    ]
    monkeypatch.setattr(registry, "_all_contracts", lambda: contracts)
    assert values(folder, "--only", "fe_from_bytes", "--strict", status=1)["fe_from_bytes"]["status"] == "unchecked"


def test_a_shard_proves_the_kernels_of_other_shards_only_if_it_is_strict(folder):
    shard = ("--only", "fe_from_bytes", "--shard", "1/2")
    assert values(folder, *shard)["fe_from_bytes"]["status"] == "unchecked"
    assert values(folder, *shard, "--strict")["fe_from_bytes"]["status"] == "proved"
