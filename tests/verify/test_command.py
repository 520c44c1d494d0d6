"""`ecgen verify`, from the outside."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from ecgen_verify.functions import tasks
from runtime.toys import toy
from support import ROOT, build, ecgen, released, saved

FIELD = "name: small\nfield: {kind: prime, p: 2^61 - 1}\n"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(build(saved(FIELD), "x86-64"), tmp_path / "folder")


_FOLDERS = [("binary_four", "arm7"), ("oef239", "mcs51"), ("prime_cofactor", "cortex-m0"), ("koblitz_zero", "c")]


@pytest.mark.parametrize(
    ("curve", "target", "proves_functions"),
    [
        ("p256", "x86-64", True),
        ("oef8191", "m68k", False),
        *((*folder, False) for folder in _FOLDERS),
        *(pytest.param(*folder, True, marks=pytest.mark.slow) for folder in _FOLDERS),
    ],
)
def test_a_whole_folder_passes(curve, target, proves_functions, tmp_path, monkeypatch):
    """One of them is as the first release wrote it, and two are committed. Whole functions take a minute each time."""
    if not proves_functions and curve != "oef8191":
        monkeypatch.setattr(tasks, "FIRST_PROVED_REVISION", 99)
    if "_" in curve:
        built = build(toy(curve).path, target)
    else:
        built = released("oef8191/m68k") if curve == "oef8191" else ROOT / "out" / curve / target
    result = ecgen("verify", built, "--jobs", 1, "--json", tmp_path / "report.json")
    assert result.exit_code == 0, result.stdout
    (report,) = json.loads((tmp_path / "report.json").read_text())["folders"]
    states = {(entry["routine"], entry["claim"]): entry["status"] for entry in report["results"]}
    assert report["complete"]
    assert [states[name, "value"] for name in ("fe_mul", "sc_mul", "fe_inv", "add_affine")] == ["proved"] * 4
    header = "".join(
        file.read_text() for file in built.glob("*.h") if re.fullmatch(r"\w+_handshake|" + curve, file.stem)
    )
    public = set(re.findall(rf"(?m)^(?:\w+ )+{curve}_(\w+)\(", header))
    assert len(public) == (40 if curve == "oef8191" else 44)  # the release had no HMAC, HKDF, sign_H or low s
    assert {states[name, "value"] for name in public} == {"proved", "proved" if proves_functions else "unchecked"}
    assert {name in report["uncovered"] for name in ("sign", "verify", "multiply")} == {not proves_functions}
    only_for_sdcc = ["load"] if target == "c" else []  # no call reaches it under this compiler
    assert not proves_functions or report["uncovered"] == only_for_sdcc
    without_secrets = r"verify.*|.*_public_key|prepare_key|sig_.*|selftest|workspace_bytes"
    timed = {states[name, "timing"] for name in public if not re.fullmatch(without_secrets, name)}
    assert timed == {"proved", "tested"}
    assert bool(report["assumptions"]["mended_by_rebuild"]) == (curve == "oef8191")
    assert report["assumptions"]["differing_files"] == []


def test_a_failure_is_in_every_report(folder, tmp_path):
    file = folder / "small_kernels.S"
    file.write_text(file.read_text().replace("cmovc", "cmovnc").replace("cmovb", "cmovae").replace("sub ", "add ", 1))
    result = ecgen("verify", folder, "--only", "kernels", "--json", tmp_path / "j", "--junit", tmp_path / "x")
    assert (result.exit_code, "FAILED: fe_" in result.stdout) == (1, True)
    assert not json.loads((tmp_path / "j").read_text())["passed"]
    assert ElementTree.parse(tmp_path / "x").findall(".//failure")


def test_shards_cover_everything_once(folder, tmp_path):
    def results(*arguments):
        assert ecgen("verify", folder, "--only", "kernels", "--json", tmp_path / "j", *arguments).exit_code == 0
        (report,) = json.loads((tmp_path / "j").read_text())["folders"]
        return [(entry["routine"], entry["claim"], entry["path"]) for entry in report["results"]]

    first, second = results("--shard", "1/2"), results("--shard", "2/2")
    assert first and second and sorted(first + second) == sorted(results())


def test_the_cache_serves_only_the_same_bytes(folder, tmp_path):
    arguments = ("verify", folder, "--only", "fe_add", "--cache", tmp_path / "cache")
    assert "from the cache" not in ecgen(*arguments).stdout
    assert "from the cache" in ecgen(*arguments).stdout
    (folder / "small.h").write_text((folder / "small.h").read_text() + "\n")
    assert "from the cache" not in ecgen(*arguments).stdout


def test_the_description_is_the_specification(folder):
    file = folder / "small.yaml"
    text = file.read_text()
    file.write_text(text.replace("0x1fffffffffffffff", "0x1fffffffffffffe1"))
    assert file.read_text() != text
    assert ecgen("verify", folder, "--only", "fe_mul").exit_code == 1


def test_a_function_without_a_claim_is_listed(folder):
    (folder / "extra.c").write_text("void small_extra(void) {}\n")
    result = ecgen("verify", folder)
    assert result.exit_code == 0
    assert "extra" in result.stdout.partition("No claim covers")[2]


@pytest.mark.parametrize("arguments", [("--only", "nothing"), ("--shard", "3/2"), ("--cc", "no-such-compiler")])
def test_bad_arguments_exit_2(folder, arguments):
    assert ecgen("verify", folder, *arguments).exit_code == 2


def test_a_folder_that_is_no_build_exits_2(tmp_path):
    result = ecgen("verify", tmp_path)
    assert (result.exit_code, "manifest.json" in result.stderr) == (2, True)
