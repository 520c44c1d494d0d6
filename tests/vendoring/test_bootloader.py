"""The bootloader example, under QEMU, on images that OpenSSL signed."""

import shutil

import pytest
from cryptography.hazmat.primitives.asymmetric.ec import ECDSA
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from ecgen.model.cores import CORES
from support import build, run, targets


def make_key(path):
    run("openssl", "genpkey", "-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256", "-out", path)
    return path


TARGETS = [name for name, core in CORES.items() if core.chip and core.chip.has_bootloader]


@pytest.fixture(scope="module", params=targets(TARGETS, slow=set(TARGETS) - {"cortex-m33", "rv32"}))
def board(request, tmp_path_factory):
    folder = shutil.copytree(build("p256", request.param, parts="verify"), tmp_path_factory.mktemp("boot") / "p256")
    said = run("make", "--silent", "demo-bootloader", f"KEY={make_key(folder / 'key.pem')}", cwd=folder)
    assert "the signature is valid" in said and "application" in said
    return folder


def sign(board, key="key.pem"):
    files = board / "examples" / "boot"
    run(
        "openssl", "dgst", "-sha256", "-sign", board / key, "-out", files / "application.sig", files / "application.bin"
    )


def boots(board):
    return "the signature is valid" in run("sh", "-c", "make --silent boot || true", cwd=board)


@pytest.mark.parametrize("board", ["cortex-m33"], indirect=True)
@pytest.mark.parametrize("which", [0, 1], ids=["r", "s"])
def test_a_short_number_in_the_signature(board, which):
    """One signature in 512 has it, so the library draws them: the command would take seconds."""
    files = board / "examples" / "boot"
    key, image = load_pem_private_key((board / "key.pem").read_bytes(), None), (files / "application.bin").read_bytes()
    drawn = (key.sign(image, ECDSA(SHA256())) for _ in range(20_000))
    (files / "application.sig").write_bytes(next(each for each in drawn if decode_dss_signature(each)[which] < 2**247))
    assert boots(board)


def test_another_key_is_refused(board):
    sign(board, make_key(board / "other.pem"))
    assert "refused" in run("make", "--silent", "boot", cwd=board, status=2)


def test_an_altered_image_is_refused(board):
    sign(board)
    image = board / "examples" / "boot" / "application.bin"
    original = image.read_bytes()
    image.write_bytes(original[:-1] + bytes([original[-1] ^ 1]))
    assert not boots(board)
    image.write_bytes(original)
    assert boots(board)
