"""Races a host build against OpenSSL, and against other libraries that have its curve, in one process."""

import hashlib
import os
import shlex
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Mapping
from ctypes.util import find_library
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ecgen.emit.render import render
from ecgen.errors import MissingToolError
from ecgen.lab.checks.rfc7748 import function_name
from ecgen.lab.folder import Folder
from ecgen.lab.tools import Tool, run
from ecgen.model.curve import Curve
from ecgen.model.fields import BinaryField, PrimeField
from ecgen.points.answers import curve_answers
from ecgen.points.clamped import Agreement, Signatures, key_bytes
from ecgen.resources import data_folder

_CARGO = Tool("cargo", "get Rust 1.85 or later by rustup, and apt-get install libclang-dev")
METHOD = "one process, contenders interleaved, the minimum of many short batches"
_OURS, _OPENSSL = "ecgen", "OpenSSL"
_PEER_KEY_BYTES = 32  # of the one Montgomery curve and the one Edwards curve that libsodium and AWS-LC have
_SAMPLES = 63  # enough that no branch predictor learns them


@dataclass(frozen=True)
class RaceRow:
    operation: str
    ours: float  # microseconds a call
    openssl: float | None  # None where OpenSSL lacks the field or the operation
    peers: Mapping[str, float] = field(default_factory=dict)  # other libraries that have this curve

    @property
    def ratio(self) -> float | None:
        """How many times faster than OpenSSL."""
        return None if self.openssl is None else self.openssl / self.ours


def race(folder: Folder, seconds: float = 1.5, *, peers: bool = False) -> list[RaceRow]:
    """A row for each operation that the folder has. The contenders must first agree on every input."""
    curve = folder.description.curve
    if curve is None or folder.parts == {"field"}:
        return []
    compiler = shlex.split(os.environ.get("CC", "cc"))
    source, libraries = (_clamped_program if curve.has_clamped_keys else _program)(folder, curve, peers)
    if "-lcrypto" in libraries and not _has_header(compiler, "openssl/ec.h"):
        raise MissingToolError("OpenSSL's headers are not installed; on Debian: apt-get install libssl-dev")
    with TemporaryDirectory(prefix="ecgen-race-") as scratch:
        main, program = Path(scratch, "race.c"), Path(scratch, "race")
        main.write_text(source)
        run([*compiler, "-O2", "-I", folder.path, "-o", program, main, *folder.sources, *libraries])
        return _rows(run([program, str(seconds)]).decode())


def _clamped_program(folder: Folder, curve: Curve, peers: bool) -> tuple[str, list[str]]:
    fits = key_bytes(curve) == curve.field.byte_length == _PEER_KEY_BYTES
    sodium, aws_lc = fits and find_library("sodium"), fits and peers
    source = render(
        "race/clamped.c.j2",
        prefix=folder.prefix,
        parts=folder.parts,
        ecdh=function_name(curve, "ecdh"),
        samples=_clamped_samples(curve),
        sodium=sodium,
        libraries=["libsodium"] * bool(sodium) + ["AWS-LC"] * aws_lc,
    )
    return source, ["-lcrypto"] + ["-ldl"] * bool(sodium) + ([str(_peers())] if aws_lc else [])


def _program(folder: Folder, curve: Curve, peers: bool) -> tuple[str, list[str]]:
    """Its source, and the libraries to link."""
    numbers = _numbers(curve)
    secp256k1 = isinstance(curve.field, PrimeField) and curve.a == 0 and find_library("secp256k1")
    source = render(
        "race/race.c.j2",
        prefix=folder.prefix,
        parts=folder.parts,
        numbers=numbers,
        binary=isinstance(curve.field, BinaryField),
        secp256k1=secp256k1,
        samples=_samples(curve),
        order=curve.order.to_bytes(curve.scalar_bytes) if peers else None,
    )
    return source, ["-lcrypto"] * bool(numbers) + ["-ldl"] * bool(secp256k1) + ([str(_peers())] if peers else [])


def _peers() -> Path:
    """Builds the crate that wraps AWS-LC and c-xs233. That takes minutes, so it stays in the user's cache."""
    _CARGO.require()
    crate = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ecgen", "peers").absolute()
    shutil.copytree(data_folder("templates") / "race/peers", crate, dirs_exist_ok=True)
    run([_CARGO.name, "build", "--release", "--quiet", "--target-dir", "target"], cwd=crate)
    return crate / "target/release/libpeers.so"


def _has_header(compiler: list[str], header: str) -> bool:
    probe = f"#include <{header}>\n".encode()
    return subprocess.run([*compiler, "-E", "-xc", "-"], input=probe, capture_output=True, check=False).returncode == 0


def _numbers(curve: Curve) -> dict[str, int]:
    """The curve as OpenSSL takes it; nothing for a field that it lacks."""
    if isinstance(curve.field, BinaryField):
        modulus = curve.field.polynomial
    elif isinstance(curve.field, PrimeField):
        modulus = curve.field.p
    else:
        return {}
    x, y = curve.generator
    return {"p": modulus, "a": curve.a, "b": curve.b, "x": x, "y": y, "n": curve.order, "h": curve.cofactor}


def _samples(curve: Curve) -> list[dict[str, bytes]]:
    """Keys, digests and signatures, so that a folder which only verifies can race too.

    Keys and nonces each advance by a fixed large step, which costs one point addition a sample.
    """
    n, size, length = curve.order, curve.scalar_bytes, curve.field.byte_length
    step = pow(3, n.bit_length(), n) or 1
    stride = curve.multiply(step, curve.generator)
    scalars, points = [step], [stride]
    for _ in range(_SAMPLES):
        scalars.append((scalars[-1] + step) % n)
        points.append(curve.add(points[-1], stride))
    usable = [(k, point) for k, point in zip(scalars, points, strict=True) if point]
    (private, public), samples = usable[0], []
    for i, (nonce, point) in enumerate(usable):
        digest = hashlib.sha256(bytes([i])).digest()
        e = int.from_bytes(digest) >> max(0, 256 - n.bit_length())
        r = point[0] % n
        s = pow(nonce, -1, n) * (e + r * private) % n
        if r and s:
            samples.append(
                {
                    "priv": private.to_bytes(size),
                    "pub": b"\4" + public[0].to_bytes(length) + public[1].to_bytes(length),
                    "digest": digest,
                    "sig": r.to_bytes(size) + min(s, n - s).to_bytes(size),
                    "other": b"\4" + point[0].to_bytes(length) + point[1].to_bytes(length),
                }
            )
    return samples


def _clamped_samples(curve: Curve) -> list[dict[str, bytes]]:
    """One key, with many messages and many peers. Any bytes are a peer's key; on a toy curve some are of no use."""
    agreement, signatures = Agreement(curve), Signatures(curve) if curve.eddsa else None
    private = curve_answers(curve, b"", frozenset())["known_private"]
    own = {"priv": private, "u": agreement.public_key(private)}
    own |= {"pub": signatures.public_key(private)} if signatures else {}
    samples = []
    for i in range(_SAMPLES):
        message, other = hashlib.sha256(bytes([i])).digest(), hashlib.shake_128(bytes([i])).digest(agreement.size)
        signed = {"message": message, "sig": signatures.sign(private, message)} if signatures else {}
        if any(secret := agreement.secret(private, other)):
            samples.append(own | signed | {"other": other, "secret": secret})
    return samples


def _rows(report: str) -> list[RaceRow]:
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for line in report.splitlines():
        operation, contender, microseconds = line.split()
        times[operation][contender] = float(microseconds)
    ours = {operation: row for operation, row in times.items() if _OURS in row}
    return [RaceRow(operation, row.pop(_OURS), row.pop(_OPENSSL, None), row) for operation, row in ours.items()]
