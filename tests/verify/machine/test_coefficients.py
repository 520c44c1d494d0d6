"""Products in extension fields on the 8051 and the 68000, whose forms depend on p, omega and the room for tables."""

from pathlib import Path

import pytest

from ecgen.model.fields import ExtensionField
from ecgen_verify.claims import Claim
from samples import field_text
from support import saved
from verify.machine.mutants import copy_of, failures, file_of


def folder_of(target: str, field: ExtensionField, directory: Path, **options: str) -> Path:
    return copy_of(target, directory, saved("insecure: true\n" + field_text(field)), **options)


def change_once(folder: Path, routine: str, old: str, new: str) -> None:
    file = file_of(folder, routine)
    before, label, after = file.read_text().partition(f"sample_{routine}:")
    assert old in after
    file.write_text(before + label + after.replace(old, new, 1))


@pytest.mark.parametrize(
    ("field", "room"),
    [(ExtensionField(251, 5, 3), "2K"), (ExtensionField(239, 7, 2), "1500"), (ExtensionField(37, 9, 2), "2K")],
)
@pytest.mark.slow
def test_rows_of_squares(field: ExtensionField, room: str, tmp_path: Path) -> None:
    folder = folder_of("mcs51", field, tmp_path, multiply="square_table", field_tables=room)
    assert not failures(folder, "fe_mul") + failures(folder, "fe_sqr")
    change_once(folder, "fe_add", "addc ", "add  ")
    assert [result.claim for result in failures(folder, "fe_add")] == [Claim.VALUE]


def test_a_mirrored_product_takes_one_time(tmp_path: Path) -> None:
    folder = folder_of("m68k", ExtensionField(8191, 13, 2), tmp_path)
    assert not failures(folder, "fe_mul")
    change_once(folder, "fe_mul", "eor.w ", "sub.w ")
    assert [result.claim for result in failures(folder, "fe_mul")] == [Claim.TIMING]
