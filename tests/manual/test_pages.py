"""The manual's commands work, and its links lead somewhere."""

import json
import re

import pytest

from description.test_commands import std_record
from ecgen.model.resolve import all_options
from support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_SLOW = ("descriptions.md", "options.md")
# Set-up, which CI and the tests of packaging do for real.
_INSTALLS = re.compile(r"python3 -m venv|\. \S*activate|pip install")
_OWN_TARGET = re.compile(r"make( [a-z][a-z-]*)?( +#.*)?")
# The runtime's C is much the same on every target, and tests/verify/test_command.py proves it whole.
_WHOLE_PROOF = re.compile(r"^ecgen verify(?!.*--only)")
_MACHINE_CODE_ONLY = "ecgen verify --only convention --only operations"  # the claim that each routine has


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def commands(page):
    return [line for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S) for line in block.splitlines()]


def supply_inputs(folder):
    """The files that descriptions.md takes for granted."""
    key = "openssl ecparam -name prime256v1 -genkey | openssl pkey -pubout -out signer.pem"
    run("sh", "-c", key, cwd=folder)
    (folder / "curves.json").write_text(json.dumps({"curves": [std_record("p256"), std_record("p384")]}))


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=name_of(page), marks=pytest.mark.slow if page.name in _SLOW else ())
        for page in PAGES
        if commands(page)
    ],
)
def test_the_commands_of_a_page(page, tmp_path):
    if page.name == "descriptions.md":
        supply_inputs(tmp_path)
    for line in commands(page):
        if own := _OWN_TARGET.fullmatch(line):
            run("make", "--dry-run", "MAKE=true", *(own[1] or "").split(), cwd=ROOT)
        elif not _INSTALLS.match(line):
            run("bash", "-o", "pipefail", "-c", _WHOLE_PROOF.sub(_MACHINE_CODE_ONLY, line), cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for path, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", page.read_text())):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page_and_the_options_page_every_option():
    assert [page for page in PAGES[1:] if f"({name_of(page)})" not in PAGES[0].read_text()] == []
    assert [key for key in all_options() if f"`{key}`" not in (ROOT / "docs" / "options.md").read_text()] == []


def test_the_example_of_the_api_compiles(tmp_path):
    (source := tmp_path / "example.c").write_text(
        re.search(r"```c\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)[1]
    )
    assert run("cc", "-Wall", "-Wextra", "-fsyntax-only", f"-I{ROOT / 'out/p256/x86-64'}", source) == ""


def test_completion_offers_the_shipped_curves():
    words = ("_ECGEN_COMPLETE=bash_complete", "COMP_WORDS=ecgen build p2", "COMP_CWORD=2")
    assert run("env", *words, "ecgen").split() == ["plain,p224", "plain,p256"]
