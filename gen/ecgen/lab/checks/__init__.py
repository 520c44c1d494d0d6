"""What `ecgen test` runs: the C API against exact arithmetic, on edge, crafted and seeded random inputs.

Each section is an image of its own, since a small machine may not hold them all at once.
To add one, write a function that fills a `Section`, and list it here.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ecgen.errors import CheckError, UnfitError
from ecgen.lab.checks import der, eddsa, field, group, handshake, hashes, keys, records, rfc7748, signing, verifying
from ecgen.lab.checks.section import Outcome, Section
from ecgen.lab.folder import Folder
from ecgen.lab.reference import Reference
from ecgen.lab.rig import Rig


@dataclass(frozen=True)
class _Subject:
    write: Callable[[Section], None]
    parts: tuple[str, ...]  # a build with any of these has the section
    links_every_part: bool = False  # so it may not fit a machine that each part alone fits
    hash: str = ""  # the build must have this too


_LONG_HASHES = ("sha384", "sha512")
_FIRST = {
    "field": _Subject(field.arithmetic, ("field",)),
    "wide": _Subject(field.wide_products, ("field",)),
    "hash": _Subject(partial(hashes.every_use, "sha256"), ("field",), hash="sha256"),
    **{name: _Subject(partial(hashes.every_use, name), ("field",), hash=name) for name in _LONG_HASHES},
    "shake256": _Subject(hashes.shake256, ("field",), hash="shake256"),
}
_WEIERSTRASS = {
    "public_keys": _Subject(keys.public_keys, ("sign", "verify", "ecdh", "group")),
    "keys": _Subject(keys.key_pairs, ("sign", "ecdh", "group")),
    "sign": _Subject(signing.at_once, ("sign",)),
    **{f"sign_{name}": _Subject(partial(signing.with_hash, name), ("sign",), hash=name) for name in _LONG_HASHES},
    "presign": _Subject(signing.in_two_steps, ("sign",)),
    "verify": _Subject(verifying.singly, ("verify",)),
    "prepared": _Subject(verifying.with_prepared_keys, ("verify",)),
    "batch": _Subject(verifying.in_batches, ("verify",)),
    "ecdh": _Subject(keys.agreement, ("ecdh",)),
    "der": _Subject(der.conversions, ("sign", "verify")),
    "points": _Subject(group.points, ("group",)),
    "scalars": _Subject(group.scalars, ("group",)),
}
_MONTGOMERY = {"keys": _Subject(rfc7748.key_pairs, ("ecdh",)), "ecdh": _Subject(rfc7748.agreement, ("ecdh",))}
_EDWARDS = {
    "public_keys": _Subject(eddsa.public_keys, ("sign", "verify")),
    "keys": _Subject(eddsa.key_pairs, ("sign",)),
    "sign": _Subject(eddsa.signing, ("sign",)),
    "verify": _Subject(eddsa.verifying, ("verify",)),
    "pieces": _Subject(eddsa.verifying_in_pieces, ("verify",)),
    "x_keys": _MONTGOMERY["keys"],
    "ecdh": _MONTGOMERY["ecdh"],
}
_LAST = {
    "certify": _Subject(handshake.certificates, ("handshake",)),
    "handshake": _Subject(handshake.both_sides, ("handshake",)),
    "records": _Subject(records.sealing_and_opening, ("handshake",)),
    "selftest": _Subject(field.selftest, ("field",), links_every_part=True),
}
_BY_FORM = {"weierstrass": _WEIERSTRASS, "montgomery": _MONTGOMERY, "edwards": _EDWARDS}
SECTIONS = tuple(_FIRST | _WEIERSTRASS | _MONTGOMERY | _EDWARDS | _LAST)


def _subjects(folder: Folder) -> dict[str, _Subject]:
    return _FIRST | _BY_FORM[folder.description.form] | _LAST


def default_rounds(rig: Rig) -> int:
    """Slow machines have slow simulators."""
    return 12 if not rig.simulated else 1 if rig.board.clocks_per_cycle > 1 else 3


def write_sections(folder: Folder, names: Sequence[str], rounds: int) -> Iterator[Section]:
    """Those of the named sections that the build has."""
    curve = folder.description.curve
    exact = Reference(curve, reads_compressed=folder.options.get("compressed_keys") != "no") if curve else None
    for name in names:
        subject = _subjects(folder).get(name)
        if subject and folder.parts.intersection(subject.parts) and (not subject.hash or subject.hash in folder.hashes):
            section = Section(name, folder, exact, rounds)
            subject.write(section)
            yield section


def run_checks(rig: Rig, sections: Sequence[str] = SECTIONS, rounds: int | None = None) -> Iterator[Outcome]:
    for section in write_sections(rig.folder, sections, rounds or default_rounds(rig)):
        try:
            rig.run(section.script)
        except UnfitError as error:
            if not _subjects(rig.folder)[section.name].links_every_part:
                raise
            yield Outcome(section.name, 0, [], [f"{', '.join(section.functions)}: {error}"])
        except CheckError as error:
            calls = ", ".join(section.functions)
            raise CheckError(f"in the section {section.name}, which calls {calls}: {error}") from None
        else:
            yield section.outcome()
