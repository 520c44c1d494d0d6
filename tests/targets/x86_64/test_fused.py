"""Fused formulas against the C that they stand in for."""

import json
import subprocess

import pytest

from support import build

COMPARISON = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "PREFIX_internal.h"

typedef void formula(void *);

static void fill(PREFIX_group *s, int trial)
{
    for (PREFIX_fe *element = &s->p.x; (void *)(element + 1) <= (void *)&s->flag; element++) {
        uint8_t bytes[FIELD_BYTES] = {0};
        for (size_t i = 1; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)(trial % 3 ? rand() : -(rand() % 4 > 0));
        if (PREFIX_fe_from_bytes(element, bytes))
            exit(2);
    }
    s->flag = trial & 1;
}

/* Some formulas work on two sets of registers. */
static void compare(const char *name, unsigned needs, formula *fused, formula *plain)
{
    static PREFIX_group first[2], second[2];
    if ((PREFIX_cpu_features() & needs) != needs)
        return;
    for (int trial = 0; trial < 300; trial++) {
        fill(&first[0], trial);
        fill(&first[1], trial);
        memcpy(second, first, sizeof first);
        fused(first);
        plain(second);
        if (memcmp(first, second, sizeof first))
            exit(1);
    }
    puts(name);
}

int main(void)
{
CALLS
    return 0;
}
"""


def fused_routines(folder):
    return json.loads((folder / "manifest.json").read_text())["runtime"].get("fused", {})


@pytest.mark.parametrize(
    ("curve", "options"),
    [
        ("p256", {}),
        ("b233", {}),
        pytest.param("k163", {"any_point": "tau"}, marks=pytest.mark.slow),
        *(
            pytest.param(curve, {}, marks=pytest.mark.slow)
            for curve in ("p384", "brainpoolp256r1", "secp256k1", "b409")
        ),
        pytest.param("p256", {"cpu": "baseline"}, marks=pytest.mark.slow),
    ],
)
def test_fused_routines_leave_what_their_formulas_do(curve, options, tmp_path):
    folder = build(curve, "x86-64", parts="sign,verify,ecdh", **options)
    routines = fused_routines(folder)
    calls = (
        f'compare("{name}", {each["needs"]}, (formula *)PREFIX_{name}, (formula *)PREFIX_{each["formula"]});'
        for name, each in routines.items()
    )
    text = COMPARISON.replace("CALLS", "\n".join(calls)).replace("PREFIX", curve)
    (tmp_path / "main.c").write_text(text.replace("FIELD_BYTES", f"{curve.upper()}_FIELD_BYTES"))
    sources = [tmp_path / "main.c", *folder.glob("*.c"), *folder.glob("*.S")]
    subprocess.run(["cc", "-I", folder, "-o", tmp_path / "main", *sources], check=True)
    compared = subprocess.run([tmp_path / "main"], check=True, capture_output=True, text=True).stdout.split()
    assert "add_affine" in {routines[name]["formula"] for name in compared}


@pytest.mark.parametrize("options", [{"fuse": "no"}, {"variant": "looped"}])
def test_nothing_is_fused_when_size_matters(options):
    folder = build("p256", "x86-64", parts="ecdh", **options)
    assert not fused_routines(folder)
    assert "_CPU_HAS" not in (folder / "p256_internal.h").read_text()
