"""Built folders inside a product: its build system, its warnings and its other curves."""

import shutil

import pytest

from runtime.toys import toy
from support import build, run, targets

slow = pytest.mark.slow
_CROSS = {
    "cortex-m4": 'set(CMAKE_C_COMPILER arm-none-eabi-gcc)\nset(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb")\n'
    'set(CMAKE_ASM_FLAGS_INIT "-mcpu=cortex-m4 -mthumb")\n',
    "aarch64": "set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)\n",
    "rv32": 'set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)\nset(CMAKE_C_FLAGS_INIT "-march=rv32im -mabi=ilp32")\n',
    "avr": "set(CMAKE_C_COMPILER avr-gcc)\nset(CMAKE_C_FLAGS_INIT -mmcu=atmega328p)\n",
    "m68k": "set(CMAKE_C_COMPILER m68k-linux-gnu-gcc)\nset(CMAKE_C_FLAGS_INIT -m68000)\n",
    "mcs51": "set(CMAKE_C_COMPILER sdcc)\n",
}


def vendored(tmp_path, curve, target, **options):
    folder = build(toy(curve).path if "_" in curve else curve, target, **options)
    return shutil.copytree(folder, tmp_path / folder.parent.name)


@pytest.mark.parametrize("target", targets(slow=["cortex-m33", "cortex-m3"]))
def test_make_is_silent_and_every_name_has_the_prefix(target, tmp_path):
    folder = vendored(tmp_path, "koblitz_zero", target, prefix="mine")
    assert run("make", "--silent", cwd=folder) == ""
    assert all(path.name.startswith("mine") for path in folder.iterdir() if path.suffix in (".c", ".h", ".S", ".asm"))
    if target == "mcs51":
        assert (folder / "mine.lib").exists()
        return
    names = [line.split()[0] for line in run("nm", "-Pg", folder / "libmine.a").splitlines() if " " in line]
    assert "mine_verify" in names
    allowed = ("mine_", "__") if target == "avr" else ("mine_", "_GLOBAL_OFFSET")  # avr-gcc calls its own helpers
    assert [name for name in names if not name.startswith(allowed)] == []


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("curve", "target", "word", "level"),
    [
        ("extension_cofactor", "c", 8, "-O0"),
        ("binary_four", "c", 16, "-O3"),
        ("prime_tiny", "c", 64, "-O0"),
        *(
            pytest.param(curve, "c", word, level, marks=slow)
            for curve, word in (("p256", 64), ("b233", 32), ("oef239", 8), ("oef8191", 16))
            for level in ("-O0", "-Os", "-O3")
        ),
    ],
)
def test_strict_warnings(compiler, curve, target, word, level, tmp_path):
    flags = f"CFLAGS={level} -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wredundant-decls -Werror"
    assert run("make", "--silent", f"CC={compiler}", flags, cwd=vendored(tmp_path, curve, target, word=word)) == ""


@pytest.mark.parametrize("language", ["C", "CXX"])
def test_cmake_links_two_curves_and_two_prefixes_into_one_program(language, tmp_path):
    builds = [
        ("prime_middling", "x86-64", "first"),
        ("prime_middling", "x86-64", "second"),
        ("binary_four", "c", "third"),
    ]
    names = [vendored(tmp_path, curve, target, prefix=prefix).name for curve, target, prefix in builds]
    main = tmp_path / ("main.c" if language == "C" else "main.cpp")
    declarations = "".join(f'#include "{name}.h"\nstatic {name}_workspace {name};\n' for name in names)
    main.write_text(f"{declarations}int main(void) {{ return {' | '.join(f'{n}_selftest(&{n})' for n in names)}; }}\n")
    lines = [
        "cmake_minimum_required(VERSION 3.16)",
        f"project(product {language})",
        f"add_executable(main {main.name})",
    ]
    lines += [f"add_subdirectory({name})\ntarget_link_libraries(main {name}::{name})" for name in names]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build")
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build" / "main")


@pytest.mark.parametrize("target", _CROSS)
def test_cmake_with_a_cross_toolchain_file(target, tmp_path):
    folder = vendored(tmp_path, "prime_middling", target, prefix="mine", parts="verify")
    generic = "set(CMAKE_SYSTEM_NAME Generic)\nset(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n"
    (tmp_path / "cross.cmake").write_text(generic + _CROSS[target])
    run("cmake", "-S", folder, "-B", tmp_path / "build", "--toolchain", tmp_path / "cross.cmake")
    run("cmake", "--build", tmp_path / "build")
    assert list((tmp_path / "build").glob("*mine.*"))
