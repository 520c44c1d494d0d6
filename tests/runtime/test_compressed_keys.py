"""A build with `compressed_keys=no`."""

import shutil

import pytest

from support import build, ecgen

OPTIONS = {"parts": "verify,ecdh", "variant": "looped", "tables": 0}


def test_it_refuses_them_and_has_no_square_root():
    folder = build("secp160r1", "c", **OPTIONS, compressed_keys="no")
    assert "root" not in (folder / "secp160r1_keys.c").read_text()
    assert ecgen("test", folder, "--only", "public_keys", "--only", "ecdh", "--rounds", 1).exit_code == 0
    assert ecgen("verify", folder, "--jobs", 1, "--only", "check_public_key").exit_code == 0


def test_the_description_decides_what_is_proved(tmp_path):
    folder = shutil.copytree(build("secp160r1", "c", **OPTIONS), tmp_path / "folder")
    described = folder / "secp160r1.yaml"
    described.write_text(described.read_text().replace("options:\n", 'options:\n  compressed_keys: "no"\n'))
    result = ecgen("verify", folder, "--jobs", 1, "--only", "check_public_key")
    assert result.exit_code == 1
    assert "FAILED: read_public_key" in result.output


@pytest.mark.parametrize(
    ("settings", "reader"),
    [
        ("parts=handshake", "part handshake"),
        ("parts=group", "part group"),
        ("parts=ecdh adapters=uecc", "adapter uecc"),
    ],
)
def test_what_reads_them_is_named(settings, reader, tmp_path):
    flags = (f"--set={each}" for each in ("compressed_keys=no", *settings.split()))
    result = ecgen("build", "p256", "--target", "c", "--out", tmp_path, *flags)
    assert result.exit_code == 2
    assert f"the {reader} needs compressed_keys=yes" in result.stderr
