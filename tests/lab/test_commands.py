"""`ecgen test`, `bench`, `compare`, `tune`, `list` and `doctor`."""

import json
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
import yaml

from ecgen.description import shipped_names
from ecgen.lab.boards.mcs51 import S51
from ecgen.model.cores import CORES
from ecgen.model.resolve import all_options
from editing import edit
from lab.headers import public_functions
from runtime.toys import toy
from support import build, ecgen, saved, targets

FIELD = "name: small\ntitle: a <b>bold</b> & plain title\nfield: {kind: prime, p: 2^127 - 1}\n"


@pytest.mark.parametrize("target", targets(slow=["cortex-m33"]))
def test_every_target_agrees_with_exact_arithmetic(target):
    result = ecgen("test", build(toy("prime_middling").path, target), "--rounds", 2)
    assert result.exit_code == 0, result.output
    assert "handshake: ok" in result.stdout


@pytest.mark.parametrize("target", ["aarch64", "cortex-m33", "rv32"])
def test_a_chip_runs_and_is_metered(target, tmp_path):
    folder = build(saved(FIELD), target)
    assert ecgen("test", folder, "--rounds", 1).exit_code == 0
    assert ecgen("bench", folder, "--only", "fe_mul", "--json", tmp_path / "j").exit_code == 0
    least = 15 if target == "aarch64" else 50
    assert least < json.loads((tmp_path / "j").read_text())["builds"][0]["operations"]["fe_mul"]["cycles"] < 500


def test_a_wrong_library_fails(tmp_path):
    folder = shutil.copytree(build(saved(FIELD), "c"), tmp_path / "folder")
    edit(folder, "small_fe_mul", r"a->word\[1\]", "a->word[0]")
    result = ecgen("test", folder)
    assert (result.exit_code, "field: FAILED" in result.stdout, "fe_mul" in result.stdout) == (1, True, True)


@pytest.mark.parametrize(("target", "complaint"), [("arm7", "unaligned"), ("cortex-m0", "unaligned"), ("m68k", "odd")])
def test_a_misaligned_word_is_caught(target, complaint, tmp_path):
    folder = shutil.copytree(build(saved(FIELD), target), tmp_path / "folder")
    misaligned = "{ const uint8_t *volatile odd = (const uint8_t *)r + 1; (void)*(const volatile uint32_t *)odd; }"
    edit(folder, "small_fe_from_bytes", r"\{", "{" + misaligned)
    result = ecgen("test", folder, "--only", "field")
    assert (result.exit_code, complaint in result.stderr) == (1, True), result.output


def test_an_8051_whose_stack_wraps_is_stopped():
    crowded = build("rp160", "mcs51", indirect_ram=128, direct_ram=12)
    result = ecgen("test", crowded, "--only", "handshake")
    assert (result.exit_code, "stack outgrew" in result.stderr) == (1, True), result.output


@pytest.mark.parametrize(
    ("curve", "flags", "others"),
    [
        ("secp256k1", [], ["libsecp256k1"]),
        pytest.param("p224", ["--peers"], ["AWS-LC"], marks=pytest.mark.slow),
        pytest.param("k233", ["--peers"], ["c-xs233"], marks=pytest.mark.slow),
    ],
)
def test_bench_races_the_libraries_that_have_the_curve(curve, flags, others, tmp_path):
    folder = build(curve, "x86-64", parts="ecdh", tables=0)
    assert ecgen("bench", folder, "--only", "ecdh", "--json", tmp_path / "j", *flags).exit_code == 0
    (report,) = json.loads((tmp_path / "j").read_text())["builds"]
    assert [(row["operation"], list(row["peers"])) for row in report["race"]] == [("ecdh", ["OpenSSL", *others])]


def test_bench_converts_cycles_at_the_given_clock(tmp_path):
    assert ecgen("bench", build(saved(FIELD), "mcs51"), "--clock", 6, "--json", tmp_path / "j").exit_code == 0
    product = json.loads((tmp_path / "j").read_text())["builds"][0]["operations"]["fe_mul"]
    assert product["seconds"] == pytest.approx(product["cycles"] * 12 / 6e6)


@pytest.mark.parametrize(
    "target", ["c", *(pytest.param(name, marks=pytest.mark.slow) for name in CORES if name != "c")]
)
def test_bench_reports_the_stack_of_every_public_function(target, tmp_path):
    folder = build(toy("prime_middling").path, target)
    result = ecgen("bench", folder, "--no-race", "--json", tmp_path / "j")
    assert result.exit_code == 0, result.output
    stack = json.loads((tmp_path / "j").read_text())["builds"][0]["stack"]
    assert set(stack) == public_functions(build(toy("prime_middling").path, "c"))
    assert stack["selftest"] > stack["sign"] > stack["fe_add"]
    assert re.search(rf"selftest\W+{stack['selftest']:,}\b", result.stdout)


def test_the_8051_simulator_is_found_by_its_newer_name(monkeypatch, tmp_path):
    """The path becomes one folder, which has every program but for the simulator's names."""
    folder, simulator, programs = build(saved(FIELD), "mcs51"), shutil.which(S51.command), tmp_path / "bin"
    programs.mkdir()
    for name in {program.name for place in os.get_exec_path() for program in Path(place).glob("*")} - {
        "s51",
        "ucsim_51",
    }:
        if program := shutil.which(name):
            (programs / name).symlink_to(program)
    monkeypatch.setenv("PATH", str(programs))
    result = ecgen("bench", folder, "--only", "fe_add")
    assert (result.exit_code, "s51 or ucsim_51 is not installed" in result.stderr) == (2, True)
    assert re.search(r"s51.*missing", ecgen("doctor").stdout)
    (programs / "ucsim_51").symlink_to(simulator)
    assert re.search(r"s51.*present", ecgen("doctor").stdout)
    result = ecgen("bench", folder, "--only", "fe_add")
    assert result.exit_code == 0, result.output


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += [name for name, _ in attributes]

    def handle_data(self, data):
        self.text += data


def test_compare_sets_looped_against_unrolled(tmp_path):
    outputs = ("--json", tmp_path / "j", "--html", tmp_path / "h")
    assert ecgen("compare", saved(FIELD), "--target", "cortex-m0", *outputs).exit_code == 0
    unrolled, looped = json.loads((tmp_path / "j").read_text())["variants"]
    assert looped["size"]["code"] < unrolled["size"]["code"]
    assert looped["timings"]["fe_mul"]["cycles"] > unrolled["timings"]["fe_mul"]["cycles"]
    assert unrolled["best"] and looped["best"]
    page = Page((tmp_path / "h").read_text())
    assert "svg" in page.tags and "bold" in page.text
    assert not {"b", "script", "link", "img"} & set(page.tags) and not {"src", "href"} & set(page.attributes)


@pytest.mark.slow
def test_compare_and_bench_report_a_hash(tmp_path):
    arguments = (saved(FIELD), "--target", "cortex-m4", "--set", "hashes=sha256", "--json", tmp_path / "j")
    assert ecgen("compare", *arguments).exit_code == 0
    generated, in_c = (each["timings"]["sha256"] for each in json.loads((tmp_path / "j").read_text())["variants"])
    assert 2048 * 30 < generated["cycles"] < in_c["cycles"] / 2

    folder = build(saved(FIELD), "c", hashes="sha256,sha512", sha256="external")
    assert re.search(r"sha512, 2,048 B +\d", ecgen("bench", folder, "--only", "sha512").stdout)
    assert "this build has no sha256" in ecgen("bench", folder, "--only", "sha256").stderr


def test_compare_says_why_a_variant_is_left_out():
    result = ecgen("compare", saved(FIELD), "--target", "cortex-m4", "--vary", "inversion=fermat,montgomery")
    assert (result.exit_code, "needs timing=variable" in result.stdout) == (0, True)


def test_tune_keeps_within_the_budget_or_says_how_near_it_came():
    arguments = ("tune", saved(FIELD), "--target", "cortex-m4", "--for", "fe_mul")
    result = ecgen(*arguments, "--flash", 100)
    nearest = int(re.search(r"the nearest takes ([\d,]+) B", result.stderr)[1].replace(",", ""))
    assert (result.exit_code, nearest > 100) == (1, True)
    result = ecgen(*arguments, "--flash", nearest)
    assert result.exit_code == 0
    options = yaml.safe_load(result.stdout)["options"]
    assert f"{nearest:,} B of flash" in result.stdout and build(saved(FIELD), "cortex-m4", **options).is_dir()


def test_list_names_everything():
    words = set(re.findall(r"[\w-]+", ecgen("list").stdout))
    choices = {choice.name for option in all_options().values() for choice in option.choices}
    assert {*shipped_names(), *CORES, *all_options(), *choices} <= words


def test_a_missing_tool_is_named_with_its_remedy(monkeypatch, tmp_path):
    folder = build(saved(FIELD), "mcs51")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = ecgen("test", folder)
    assert (result.exit_code, "apt-get install sdcc" in result.stderr) == (2, True)
    assert (ecgen("doctor").exit_code, ecgen("doctor", "--strict").exit_code) == (0, 2)
