"""Karatsuba's method by differences multiplies absolute values. The algebra follows their signs without cases."""

import re

import pytest

from ecgen_verify.specs import kernels
from support import saved
from verify.machine import mutants
from verify.machine.mutants import copy_of, failures

_FIELD = "name: p256\ninsecure: true\nfield: {kind: prime, p: 2^128 - 159}\n"


def split(target, directory, depth):
    return copy_of(target, directory, saved(_FIELD), karatsuba_depth=str(depth), inversion="fermat")


@pytest.mark.parametrize(("target", "depth"), [("cortex-m0", 2), ("rv32", 1), ("aarch64", 1)])
def test_a_product_and_a_square_are_proved(target, depth, tmp_path):
    folder = split(target, tmp_path, depth)
    assert "product_cross" not in mutants.file_of(folder, "fe_mul").read_text()  # as Karatsuba by sums has
    assert not failures(folder, "fe_mul") + failures(folder, "fe_sqr")


@pytest.mark.parametrize("every", [16, pytest.param(1, marks=pytest.mark.slow)])
def test_the_algebra_alone_refuses_what_trials_do(every, tmp_path, monkeypatch):
    """A wrong sign shows in almost any trial, and trials come first. Here they are taken away."""
    folder = split("cortex-m0", tmp_path, 1)
    file = mutants.file_of(folder, "fe_mul_wide")
    original = file.read_text()
    lines = original.splitlines()
    on_a_sign = re.compile(r"\s+(eors|sbcs|subs)\s")
    edits = [edit for edit in mutants.edits(folder, "fe_mul_wide") if edit.kind != "swapped registers"]
    last_xor = max(edit.line for edit in edits if "eors" in lines[edit.line])
    chosen = [edit for edit in edits if on_a_sign.match(lines[edit.line]) or last_xor < edit.line < last_xor + 12]
    refused = 0
    for edit in chosen[::every]:
        mutants.apply(edit, original, file)
        with monkeypatch.context() as patch:
            patch.setattr(kernels._Proof, "_try", lambda *_: None)
            patch.setattr(kernels._Proof, "_hunt", lambda *_: ())
            by_algebra = failures(folder, "fe_mul_wide")
        assert by_algebra or not failures(folder, "fe_mul_wide"), edit
        refused += bool(by_algebra)
    assert refused >= len(chosen[::every]) - 1 > 0
