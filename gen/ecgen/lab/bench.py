"""Measures a built folder through its public API: time, stack, and the size of what an image links."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ecgen.errors import CheckError, InputError, UnfitError
from ecgen.lab.checks import SECTIONS, write_sections
from ecgen.lab.checks.eddsa import SIGNING_KEY
from ecgen.lab.checks.rfc7748 import function_name
from ecgen.lab.exchange import USER, Exchange
from ecgen.lab.folder import Folder
from ecgen.lab.reference import Reference, der_signature
from ecgen.lab.rig import Rig
from ecgen.lab.script import WORKSPACE, Argument, Object, Out, Reply, Script
from ecgen.model.curve import Curve
from ecgen.model.hashes import HASHES
from ecgen.points.clamped import Agreement, Signatures, key_bytes

_FIELD = ("fe_add", "fe_sub", "fe_mul", "fe_sqr", "fe_inv")
PARTS = {
    **{operation: {"field"} for operation in _FIELD},
    "keygen": {"sign", "ecdh", "group"},
    "sign": {"sign"},
    "sign_raw": {"sign"},  # presign_raw and sign_presigned: no hashing
    "sign_presigned": {"sign"},
    "verify": {"verify"},
    "verify_prepared": {"verify"},
    "ecdh": {"ecdh"},
    "handshake": {"handshake"},  # the user's side, from start to finish
}
OPERATIONS = (*PARTS, *HASHES)
ON_THE_CURVE = frozenset(PARTS) - set(_FIELD)
HASHED_BYTES = 2048
_ONLY_ECDSA = ("sign_raw", "sign_presigned", "verify_prepared")
_HOST_BATCHES = 40


@dataclass(frozen=True)
class Timing:
    cycles: float  # nanoseconds on the host
    stack: int


@dataclass(frozen=True)
class Size:
    code: int
    tables: int
    ram: int  # static data and the workspace
    workspace: int
    internal_ram: int

    @property
    def flash(self) -> int:
        return self.code + self.tables


def own_hashes(options: Mapping[str, str]) -> list[str]:
    """Those of a build that the product does not supply."""
    return [name for name in HASHES if name in options.get("hashes", "").split(",") and options[name] == "builtin"]


def operations_of(form: str, options: Mapping[str, str], wanted: Sequence[str] = ()) -> list[str]:
    parts = set(options["parts"].split(","))
    lacking = () if form == "weierstrass" else _ONLY_ECDSA
    built = [operation for operation, needed in PARTS.items() if needed & parts and operation not in lacking]
    built += own_hashes(options)
    if missing := [operation for operation in wanted if operation not in built]:
        raise InputError(f"this build has no {missing[0]}; its operations are {', '.join(built)}")
    return list(wanted) or built


def main_operations(parts: frozenset[str]) -> list[str]:
    """Those that stand for the whole build."""
    return [operation for operation in ("sign", "verify", "ecdh") if operation in parts] or [
        "fe_mul",
        "fe_sqr",
        "fe_inv",
    ]


class _Workload:
    """Fixed, unremarkable inputs for each operation."""

    def __init__(self, folder: Folder) -> None:
        self.description, self.profile = folder.description, folder.options["handshake"]
        self.signs = "sign" in folder.parts

    @staticmethod
    def _number(label: str, limit: int) -> int:
        return 1 + int.from_bytes(hashlib.shake_128(label.encode()).digest(600), "big") % (limit - 1)

    def prepare(self, script: Script, operation: str, repeat: int = 1) -> Callable[[], list[Reply]]:
        """Adds any set-up to the script, and returns what adds the measured calls."""
        if operation in HASHES:
            arguments = (Out(HASHES[operation].digest_bytes), hashlib.shake_128().digest(HASHED_BYTES), HASHED_BYTES)
            return lambda: [script.call(operation, WORKSPACE, *arguments, returns="void")]
        return self._field(script, operation, repeat) if operation in _FIELD else self._curve(script, operation)

    def _field(self, script: Script, operation: str, repeat: int) -> Callable[[], list[Reply]]:
        field, a, b = self.description.field, Object("fe", "a"), Object("fe", "b")
        for element in (a, b):
            script.call(
                "fe_from_bytes", element, self._number(element.name, field.q).to_bytes(field.byte_length, "big")
            )
        arguments = (a, a) if operation in ("fe_sqr", "fe_inv") else (a, a, b)
        return lambda: [script.call(operation, *arguments, returns="void", repeat=repeat)]

    def _curve(self, script: Script, operation: str) -> Callable[[], list[Reply]]:
        assert self.description.curve
        exact, w = Reference(self.description.curve), WORKSPACE
        if operation == "handshake":
            steps = Exchange(exact, self.description, self.profile).calls(USER)
            return lambda: [script.call(function, *arguments) for function, arguments, _ in steps]
        if self.description.curve.has_clamped_keys:
            function, arguments = self._clamped(script, self.description.curve, operation)
            return lambda: [script.call(function, w, *arguments)]
        number, digest = self._number("key", exact.curve.order), hashlib.sha256(b"digest").digest()
        private, seed = exact.scalar(number), exact.random(self._number("nonce", exact.curve.order))
        key, signature = exact.public_key(exact.times(number)), exact.sign(number, digest)
        nonce, prepared, out = Object("nonce", "nonce"), Object("prepared_key", "prepared"), Out(len(signature))

        def presigned() -> list[Reply]:
            ahead = script.call("presign_raw", w, nonce, seed)
            return [ahead, script.call("sign_presigned", w, out, private, nonce, digest, 32)]

        if operation == "verify_prepared":
            script.call("prepare_key", w, prepared, key, len(key))
        der = der_signature(signature)
        calls: dict[str, Callable[[], list[Reply]]] = {
            "keygen": lambda: [script.call("keygen", w, Out(len(private)), Out(len(key)), seed)],
            "sign": lambda: [script.call("sign", w, out, private, digest, 32)],
            "sign_raw": presigned,
            "sign_presigned": lambda: presigned()[1:],
            "verify": lambda: [script.call("verify", w, signature, key, len(key), digest, 32)],
            "verify_prepared": lambda: [script.call("verify_prepared", w, signature, prepared, digest, 32)],
            "ecdh": lambda: [script.call("ecdh", w, Out(exact.curve.field.byte_length), private, key, len(key))],
            "sig_from_der": lambda: [script.call("sig_from_der", out, der, len(der))],
        }
        return calls[operation]

    def _clamped(self, script: Script, curve: Curve, operation: str) -> tuple[str, tuple[Argument, ...]]:
        """The function, and its arguments after the workspace. EdDSA's message has 32 bytes."""
        size, message = key_bytes(curve), hashlib.sha256(b"digest").digest()
        private = self._number("key", 256**size).to_bytes(size)
        if operation == "keygen":
            function = "keygen" if self.signs else function_name(curve, "keygen")
            return function, (Out(size), Out(size), private + bytes(8))
        if operation == "ecdh":
            key = Agreement(curve).public_key(private)
            return function_name(curve, "ecdh"), (Out(len(key)), private, key, len(key))
        if operation == "sign":
            script.call("expand_key", WORKSPACE, SIGNING_KEY, private)
            return "sign_message", (Out(2 * size), SIGNING_KEY, message, len(message))
        exact = Signatures(curve)
        return "verify_message", (exact.sign(private, message), exact.public_key(private), size, message, len(message))


def time_operation(rig: Rig, operation: str) -> Timing:
    script = Script()
    repeat = 1 if rig.simulated else 10 if operation == "fe_inv" else 1000
    add_calls = _Workload(rig.folder).prepare(script, operation, repeat)
    batches = [add_calls() for _ in range(1 if rig.simulated else _HOST_BATCHES)]
    rig.measure(script)
    if failed := next((reply.status for reply in script.replies if reply.status), 0):
        raise CheckError(f"{operation} returned {failed} while it was measured")
    return Timing(
        min(sum(reply.cycles for reply in batch) for batch in batches), max(reply.stack for reply in batches[-1])
    )


def stack_of_each_function(rig: Rig) -> dict[str, int | None]:
    """The most that any call of a round of `ecgen test` takes. None if no image that calls it fits the machine."""
    deepest: dict[str, int | None] = {}
    for section in write_sections(rig.folder, SECTIONS, rounds=1):
        deepest = dict.fromkeys(section.functions) | deepest
        try:
            rig.measure_stack(section.script)
        except UnfitError:
            continue
        if failures := section.outcome().failures:
            raise CheckError(f"a call went wrong while its stack was measured. {failures[0]}")
        for reply in section.script.replies:
            if reply.function:
                deepest[reply.function] = max(reply.stack, deepest[reply.function] or 0)
    return dict(sorted(deepest.items()))


def size_of(rig: Rig, operations: Sequence[str]) -> Size:
    """What an image gains by calling these operations, its own buffers aside. ECDSA's verifying reads DER."""
    script, workload, workspace = Script(), _Workload(rig.folder), 0
    reads_der = "verify" in operations and rig.folder.description.form == "weierstrass"
    for operation in [*operations, *(["sig_from_der"] if reads_der else [])]:
        workload.prepare(script, operation)()
    if not set(operations) <= set(_FIELD):
        asking = Script()
        reply = asking.call("workspace_bytes", returns="size_t")
        rig.run(asking)
        workspace = reply.status
    image, empty = rig.link(script, "calls"), rig.link(script, "buffers")
    return Size(
        image.code - empty.code,
        image.constants - empty.constants,
        max(0, image.ram - empty.ram) + workspace,
        workspace,
        image.internal_ram - empty.internal_ram,
    )
