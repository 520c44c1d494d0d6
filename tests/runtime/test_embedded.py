"""The rules for firmware: reentrant, self-contained, a bounded wait for the watchdog."""

import json

import pytest

from runtime.library import HERE, compile_with, folder_of, one_source
from runtime.toys import toy
from support import build, run

slow = pytest.mark.slow
_STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
_COMPILERS = {
    "gcc": ["gcc"],
    "clang": ["clang"],
    "cortex-m0": ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb"],
    "68000": ["m68k-linux-gnu-gcc", "-m68000", "-fno-store-merging", "-fno-expensive-optimizations"],
}


def _exercise(folder, tmp_path, *flags):
    flags = ("-pthread", HERE / "exercise.c", *flags)
    return compile_with(folder, tmp_path / "exercise", flags=flags)


@pytest.mark.parametrize(
    ("curve", "target", "sanitizer"),
    [
        ("k163", "x86-64", "thread"),
        ("k233", "x86-64", "address,undefined"),
        ("secp160r1", "c", "address,undefined"),
        pytest.param("p521", "c", "address,undefined", marks=slow),
        pytest.param("oef239", "c", "address,undefined", marks=slow),
    ],
)
def test_threads_share_nothing_and_stay_in_bounds(curve, target, sanitizer, tmp_path):
    flags = (f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all")
    # Without address randomisation, whose newer forms the sanitizers' shadow memory cannot cover.
    run("setarch", "-R", _exercise(folder_of(curve, target), tmp_path, *flags))


def test_a_32_bit_host(tmp_path):
    flags = ("-O1", "-m32", "-idirafter", "/usr/include/x86_64-linux-gnu")
    run(_exercise(folder_of("secp160r1", "c"), tmp_path, *flags))


@pytest.mark.parametrize(
    ("curve", "bits", "options"),
    [
        ("secp160r1", 160, {}),
        ("k163", 163, {}),
        ("k163", 163, {"coordinates": "affine", "any_point": "tau", "tables": 0}),
        ("k163", 163, {"coordinates": "affine", "any_point": "window", "tables": 0}),
        ("k163", 163, {"coordinates": "lambda", "any_point": "ladder", "verification": "separate", "tables": 0}),
    ],
)
def test_the_watchdog_waits_for_one_inversion_at_most(curve, bits, options, tmp_path):
    flags = ("-DE_WATCHDOG=kick", HERE / "watchdog.c", "-Wl,--wrap=e_fe_mul,--wrap=e_fe_sqr")
    longest = int(run(compile_with(folder_of(curve, "c", **options), tmp_path / "watchdog", flags=flags)))
    assert 20 < longest < bits + 80


def test_two_curves_share_a_cpp_file_and_results_must_be_used(tmp_path):
    folders = [build(toy(name).path, "c") for name in ("koblitz_one", "prime_zero")]
    source = tmp_path / "both.cpp"
    source.write_text('#include "koblitz_one.h"\n#include "prime_zero.h"\nvoid f() { prime_zero_selftest(0); }\n')
    said = run("clang", "-fsyntax-only", "-Wall", "-Wextra", *(f"-I{folder}" for folder in folders), source)
    assert "unused-result" in said
    assert "1 warning generated" in said


_SHAPES = {
    "koblitz": ("k163", {"word": 32, "cache": "no", "tables": 4096, "coordinates": "chudnovsky"}),
    "extension": ("oef239", {"word": 8, "coordinates": "affine", "any_point": "window", "tables": 2000}),
    "prime": ("p224", {"word": 64, "tables": 0, "coordinates": "chudnovsky", "any_point": "window"}),
    "edwards": ("ed25519", {"word": 64, "tables": 2000}),
    "looped": ("rp160", {"word": 16, "variant": "looped", "fixed_point": "de_rooij", "timing": "variable"}),
}


def _runtime_sources(shape):
    curve, options = _SHAPES[shape]
    folder = folder_of(curve, "c", hashes="sha384,sha512", **options)
    names = json.loads((folder / "manifest.json").read_text())["runtime"]["sources"]
    return [folder / name.replace("ecgen_", "e_", 1) for name in names]


@pytest.mark.parametrize(
    ("curve", "target", "options"),
    [
        *((curve, "c", options) for curve, options in _SHAPES.values()),
        ("secp160r1", "c", {"timing": "variable", "inversion": "montgomery", "handshake": "compact"}),
        ("k163", "x86-64", {}),
    ],
)
def test_the_c_compiles_as_one_translation_unit(curve, target, options, tmp_path):
    files = sorted(folder_of(curve, target, parts="handshake", **options).glob("*.c"))
    for order in (files, reversed(files)):
        (tmp_path / "all.c").write_text(one_source(order))
        run("clang", *_STRICT, "-Wshadow", "-fsyntax-only", tmp_path / "all.c")


def _matrix(quick, *axes):
    cases = [()]
    for axis in axes:
        cases = [(*case, value) for case in cases for value in axis]
    return [pytest.param(*case, marks=() if case in quick else slow) for case in cases]


@pytest.mark.parametrize(
    ("shape", "compiler", "level"),
    _matrix({("koblitz", "68000", "-Os"), ("prime", "cortex-m0", "-O2")}, _SHAPES, _COMPILERS, ("-Os", "-O2")),
)
def test_it_compiles_cleanly_and_calls_nothing_outside(shape, compiler, level, tmp_path):
    command = [*_COMPILERS[compiler], "-ffreestanding"] if "-" in _COMPILERS[compiler][0] else _COMPILERS[compiler]
    run(*command, level, *_STRICT, "-fno-stack-protector", "-c", *_runtime_sources(shape), cwd=tmp_path)
    symbols = [line.split()[:2] for line in run("nm", "-P", *tmp_path.glob("*.o")).splitlines() if " " in line]
    assert [name for name, kind in symbols if kind.isupper() and not name.startswith(("e_", "_GLOBAL_"))] == []
    assert [name for name, kind in symbols if kind in "bBdDC" and not name.startswith("$")] == []


@pytest.mark.parametrize("shape", _matrix({("extension",)}, _SHAPES))
def test_sdcc_compiles_it_cleanly(shape, tmp_path):
    for source in _runtime_sources(shape):
        assert run("sdcc", "-mmcs51", "--model-large", "--std-c99", "-c", source, cwd=tmp_path) == ""
