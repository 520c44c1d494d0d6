"""The form of a folder: few files, nothing unused or undecided in them, and as one unit too."""

import re
import shutil

import pytest

from runtime.toys import toy
from support import build, ecgen, released, run, targets

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wredundant-decls", "-Wundef", "-Werror"]
SELFTEST = '#include "mine.h"\nstatic mine_workspace space;\nint main(void) { return mine_selftest(&space); }\n'


def folder_of(target, curve="koblitz_zero", **options):
    return build(toy(curve).path, target, prefix="mine", **options)


def code_of(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)


@pytest.mark.parametrize("target", targets(slow=["aarch64", "cortex-m33", "cortex-m3"]))
def test_few_files_with_nothing_left_to_configure(target):
    folder = folder_of(target)
    assert target == "mcs51" or len(list(folder.iterdir())) <= 20
    conditions = {path.name: re.findall(r"^#(?:if|elif).*", code_of(path), re.M) for path in folder.glob("*.[ch]")}
    assert sum(len(lines) for name, lines in conditions.items() if name.endswith(".c")) <= 15
    configuration = set(re.findall(r"^#define (\w+) +\d", code_of(folder / "mine_types.h"), re.M))
    assert "MINE_HAS_SIGN" in configuration
    assert not configuration & set(re.findall(r"\w+", str(conditions)))
    # Portable C alone has other code for some compilers.
    others = [lines for name, lines in conditions.items() if name not in ("mine_compiler.h", "mine_machine.h")]
    tested = set(re.findall(r"\b(?:_|MINE)\w+", str(others))) - {"__cplusplus", "MINE_NO_FUSED"}
    assert target == "c" or all(name.endswith("_H") for name in tested)


@pytest.mark.parametrize("target", targets(slow=["aarch64", "cortex-m33", "cortex-m3"]))
def test_an_empty_qualifier_is_defined_but_never_written(target):
    folder = folder_of(target)
    qualifiers = {"RAM", "ROM", "ARG", "STACKED", "NO_INLINE"}
    needed = {"mcs51": qualifiers - {"NO_INLINE"}, "c": qualifiers - {"ARG"}, "avr": {"ROM", "NO_INLINE"}}
    needed = needed.get(target, {"NO_INLINE"})
    code = "".join(code_of(path) for path in folder.rglob("*.[chS]") if path.name != "mine_compiler.h")
    assert qualifiers & set(re.findall(r"\bMINE_(\w+)", code)) == needed
    assert qualifiers <= set(re.findall(r"#define MINE_(\w+)", code_of(folder / "mine_compiler.h")))


@pytest.mark.parametrize(
    ("target", "curve", "compiler"), [("x86-64", "koblitz_zero", "gcc"), ("c", "prime_middling", "clang")]
)
@pytest.mark.parametrize("form", ["one unit", "lto"])
def test_it_runs_as_one_unit_and_with_lto(target, curve, compiler, form, tmp_path):
    folder = folder_of(target, curve)
    sources = sorted(folder.glob("*.c"))
    if form == "one unit":
        (tmp_path / "main.c").write_text(SELFTEST + "".join(f'#include "{path.name}"\n' for path in sources))
        rest = []
    else:
        (tmp_path / "main.c").write_text(SELFTEST)
        compiler, rest = "gcc", ["-flto", *sources]
    run(compiler, *STRICT, "-O1", "-I", folder, "main.c", *rest, *folder.glob("*.S"), "-o", "main", cwd=tmp_path)
    run(tmp_path / "main")


def _linked(folder, tmp_path, called, *flags):
    """The library's names in an image that refers to these functions."""
    table = ", ".join(f"(void (*)(void))mine_{name}" for name in called)
    text = f'#include "mine.h"\nvoid (*const all[])(void) = {{{table}}};\nint main(int n) {{ all[n](); }}\n'
    (tmp_path / "main.c").write_text(text)
    run("cc", "-I", folder, "main.c", folder / "libmine.a", *flags, "-o", "main", cwd=tmp_path)
    return set(re.findall(r" mine_(\w+)$", run("nm", tmp_path / "main"), re.M))


def _made(tmp_path, **options):
    folder = shutil.copytree(folder_of("c", "prime_middling", **options), tmp_path / "folder")
    run("make", "CFLAGS=-O0", cwd=folder)
    return folder


@pytest.mark.parametrize(("modules", "flags"), [("subjects", ["-Wl,--gc-sections"]), ("split", [])])
def test_an_image_links_only_what_it_calls(modules, flags, tmp_path):
    folder = _made(tmp_path, parts="sign,ecdh", modules=modules)
    names = _linked(folder, tmp_path, ["ecdh"], *flags)
    assert {"ecdh", "fe_mul"} <= names
    assert not [name for name in names if re.search("sign$|sha|known|keygen|comb_table|_der|mul_wide", name)]


def test_it_holds_nothing_that_its_public_functions_do_not_reach(tmp_path):
    folder = _made(tmp_path, parts="verify")
    defined = set(re.findall(r" [TtRrDd] mine_(\w+)$", run("nm", folder / "libmine.a"), re.M))
    public = re.findall(r"\bmine_(\w+)\(", code_of(folder / "mine.h"))
    assert defined - _linked(folder, tmp_path, public, "-Wl,--gc-sections") == {"load"}  # which SDCC alone calls


def _file_names(folder):
    return {path.name for path in folder.iterdir() if path.is_file()}


def test_a_released_folder_is_rebuilt_in_place_and_its_programs_still_compile(tmp_path):
    old = released("p256/x86-64")
    folder = shutil.copytree(old, tmp_path / "p256" / "x86-64")
    assert ecgen("build", folder / "p256.yaml", "--out", tmp_path).exit_code == 0
    assert _file_names(folder) == _file_names(build("p256", "x86-64")) != _file_names(old)
    assert len(list(folder.iterdir())) <= 20

    def macros(place):
        return set(re.findall(r"#define (P256_\w+)", run("cc", "-E", "-dM", place / "p256.h")))

    private = set(re.findall(r"#define (P256_(?!HAS_)\w+)", (old / "p256_config.h").read_text()))
    assert {name for name in macros(old) - macros(folder) - private if not name.endswith("_H")} == set()
    for name in ("check_image", "sign", "authority", "server", "client"):
        run("cc", *STRICT, "-fsyntax-only", "-I", folder, old / "examples" / f"p256_{name}.c")
