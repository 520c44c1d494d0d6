"""Descriptions of Montgomery and Edwards curves, and the commands that take them."""

import base64
import json
import shutil
from dataclasses import replace
from itertools import cycle

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from clamped.samples import PUBLISHED, folder_of, published, toy
from clamped.test_peers import OPENSSL
from description.test_reader import edited
from ecgen.description import load, parse
from ecgen.errors import InputError
from ecgen.lab.checks import SECTIONS, write_sections
from ecgen.lab.folder import Folder
from ecgen.lab.race import race
from lab.headers import public_functions
from support import build, ecgen, run, saved

slow = pytest.mark.slow
COFACTOR_TWELVE = """name: t
insecure: true
field: {kind: prime, p: 101}
curve: {form: montgomery, a: 37, gx: 13, order: 7, cofactor: 12}
"""
WEAK_TWIST = """name: t
field: {kind: prime, p: 2^61 - 1}
curve: {form: twisted Edwards, a: 1, d: 112, order: 576460752649155233,
        gx: 1661453872838571413, gy: 1791982628475206306}
"""


@pytest.mark.parametrize(
    ("name", "changes", "key", "cause"),
    [
        ("x25519", {"a": 2}, "a", "singular"),
        ("x25519", {"b": 0}, "b", "singular"),
        ("x25519", {"gx": 2, "gy": None}, "gx", "lies on its twist"),
        ("x25519", {"gx": 0, "gy": None}, "order", "order is wrong"),
        ("x25519", {"order": "2^251 - 9"}, "order", "order is wrong"),
        ("x25519", {"cofactor": 4}, "cofactor", "must be 8"),
        ("x25519", {"form": "hessian"}, "form", "unknown form"),
        ("ed25519", {"d": -1}, "d", "singular"),
        ("ed25519", {"d": 4}, "d", "d is a square, so the addition law is not complete"),
        ("ed25519", {"a": 2}, "a", "a is not a square"),
        ("ed25519", {"gx": 0, "gy": 1}, "gx", "the identity"),
        ("ed25519", {"gy": "-4/5"}, "order", "order is wrong"),  # -G plus the point of order two
        ("ed25519", {"d": "1/(p - p)"}, "d", "divisor is zero"),
        ("ed25519", {"gy": "2^(4/5)"}, "gy", "not exact"),
        ("ed25519", {"hash": "sha256"}, "hash", "the choices are sha512, shake256"),
        ("ed25519", {"domain": "Sig\u00e9"}, "domain", "ASCII"),
        ("ed25519", {"noise_name": "255_19"}, "noise_name", "letters and digits"),
        ("ed448", {"hash": "sha512"}, "hash", "keys of 32 bytes, and these have 57"),
    ],
)
def test_a_wrong_description_gets_its_line_and_cause(name, changes, key, cause):
    text = edited(name, **changes)
    line = next(number for number, each in enumerate(text.split("\n"), 1) if each.strip().startswith(f"{key}:"))
    with pytest.raises(InputError, match=f"^f:{line}: .*{cause}"):
        parse(text, "f")


def test_what_a_form_cannot_have():
    with pytest.raises(InputError, match="only for a curve with `form: edwards`"):
        parse(edited("x25519") + "noise_name: 25519\n", "f")
    with pytest.raises(InputError, match="power of two"):
        parse(COFACTOR_TWELVE, "f")
    for curve, setting, cause in [
        ("x25519", "parts=sign", "only agrees keys"),
        ("x25519", "any_point=window", "the choices are auto, ladder"),
        ("ed25519", "handshake=compact", "only the profile handshake=noise"),
        ("ed25519", "verification=separate", "the choices are auto, naf, bits"),
        ("ed448", "parts=handshake", "no `noise_name`"),
        (saved(WEAK_TWIST), "parts=ecdh", "twist"),
        (saved(WEAK_TWIST), "parts=sign", "no `eddsa`"),
    ]:
        result = ecgen("build", curve, "--target", "c", "--set", setting, "--set", "variant=looped", "--check")
        assert (result.exit_code, cause in result.output) == (2, True), result.output


def test_check_reports_completeness_and_the_twist():
    said = ecgen("check", "ed25519", "x448").output
    assert "the addition is complete" in said and "twist      about 126 bits" in said and "about 223 bits" in said


def _std_record(description, form):
    curve = description.curve
    numbers = {"Montgomery": {"a": curve.a, "b": curve.b}, "Edwards": {"c": 1, "d": curve.b}}
    parameters = numbers.get(form, {"a": curve.a, "d": curve.b})
    return {
        "name": description.name,
        "form": form,
        "field": {"type": "Prime", "p": hex(curve.field.q)},
        "params": {key: {"raw": hex(value)} for key, value in parameters.items()},
        "generator": {key: {"raw": hex(value)} for key, value in zip("xy", curve.generator, strict=True)},
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
    }


@pytest.mark.parametrize(
    ("name", "form"), [("m221", "Montgomery"), ("curve1174", "Edwards"), ("babyjubjub", "TwistedEdwards")]
)
def test_import_from_std_curves(name, form, tmp_path):
    known = load(str(published(name)))
    (file := tmp_path / "curve.json").write_text(json.dumps(_std_record(known, form)))
    result = ecgen("import", file)
    assert replace(parse(result.stdout, "f").curve, eddsa=known.curve.eddsa) == known.curve
    assert ("eddsa:" in result.stdout) == ("EdDSA's hash and domain" in result.stderr) == (form != "Montgomery")


def _printed(result):
    assert result.exit_code == 0, result.output
    return bytes(int(word, 16) for word in result.stdout.partition("{")[2].replace(",", " ").split()[:-1])


@pytest.mark.parametrize("name", OPENSSL)
def test_keys_in_every_format(name, tmp_path):
    size = {"x25519": 32, "ed25519": 32, "x448": 56, "ed448": 57}[name]
    key, file = OPENSSL[name].from_private_bytes(bytes(range(size))).public_key(), tmp_path / "key"
    raw = key.public_bytes_raw()
    jwk = {"kty": "OKP", "crv": name.capitalize(), "x": base64.urlsafe_b64encode(raw).decode().rstrip("=")}
    named = [key.public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo) for encoding in (Encoding.PEM, Encoding.DER)]
    named += [json.dumps(jwk).encode()]
    named += [key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)] if name == "ed25519" else []
    for data in (raw, raw.hex().encode(), *named):
        file.write_bytes(data)
        assert _printed(ecgen("key", name, file)) == raw
    assert parse(ecgen("import", file).stdout, "f").curve == load(name).curve
    assert f"another curve, {name}" in ecgen("key", "ed448" if name != "ed448" else "x448", file).output
    assert "only one encoding" in ecgen("key", name, file, "--form", "bare").output
    for data, cause in ((bytes(size), "small order"), (raw[1:], f"{size} bytes")):
        file.write_text(data.hex())
        result = ecgen("key", name, file)
        assert (result.exit_code, cause in result.output) == (2, True)


@pytest.mark.parametrize(
    ("curve", "parts"),
    [
        ("montgomery", "ecdh"),
        ("general", "sign"),
        ("general", "verify"),
        pytest.param("ed25519", "handshake", marks=slow),
    ],
)
def test_the_lab_calls_every_public_function(curve, parts):
    path = build(curve if curve == "ed25519" else toy(curve).path, "c", parts=parts, variant="looped")
    sections = write_sections(Folder.open(path), SECTIONS, rounds=1)
    assert {function for section in sections for function in section.functions} == public_functions(path)


@slow
@pytest.mark.parametrize(("name", "target"), list(zip(PUBLISHED, cycle(["c", "cortex-m4"]))))
def test_a_curve_that_is_not_shipped(name, target):
    folder = folder_of(published(name), target)
    for command in (("test", folder, "--rounds", 2), ("verify", folder)):
        result = ecgen(*command)
        assert result.exit_code == 0, result.output


@slow
@pytest.mark.parametrize("name", ["x25519", "ed25519"])
def test_the_race_and_the_examples(name, tmp_path):
    folder = shutil.copytree(build(name, "c", tables="1K"), tmp_path / name)
    rows = race(Folder.open(folder), 0.1)
    assert [row.operation for row in rows if row.ratio] == ["sign", "verify", "ecdh"][-1 if name == "x25519" else 0 :]
    assert all(list(row.peers) == ["libsodium"] for row in rows)
    said = run("make", "--silent", "demo", *["demo-handshake"] * (name == "ed25519"), cwd=folder)
    assert ("same secret" if name == "x25519" else 'answered "hello, sealed"') in said


@slow
def test_the_bootloader_takes_an_ed25519_key(tmp_path):
    folder = shutil.copytree(build("ed25519", "cortex-m4", parts="verify"), tmp_path / "ed25519")
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", folder / "key.pem")
    assert "the signature is valid" in run("make", "--silent", "demo-bootloader", "KEY=key.pem", cwd=folder)
    image = folder / "examples/boot/application.bin"
    image.write_bytes(image.read_bytes()[:-1] + bytes([image.read_bytes()[-1] ^ 1]))
    assert "refused" in run("make", "--silent", "boot", cwd=folder, status=2)


@slow
def test_compare_and_tune():
    said = ecgen("compare", toy("general").path, "--target", "c", "--vary", "fixed_point").output
    assert "FAILED" not in said and "fixed_point=de_rooij: " in said
    result = ecgen("tune", toy("montgomery").path, "--target", "c", "--for", "keygen")
    assert result.exit_code == 0 and "parts: ecdh" in result.output
