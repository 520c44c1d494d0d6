"""Making key pairs, checking and converting public keys, and agreeing on a secret."""

from ecgen.lab.checks.bad_keys import bad_keys
from ecgen.lab.checks.overlaps import JUST_AFTER, expect_with_overlaps, overlaps_are_promised
from ecgen.lab.checks.residue import Residue
from ecgen.lab.checks.scalars import any_scalar, bad_private_keys, private_keys, random_for, useless_random
from ecgen.lab.checks.section import Section, Status
from ecgen.lab.script import WORKSPACE, Out


def key_pairs(section: Section) -> None:
    exact, residue = section.exact, Residue(section)
    private_out, public_out = Out(exact.curve.scalar_bytes), Out(len(exact.public_key(exact.curve.generator)))
    for turn, private in enumerate([*private_keys(section), any_scalar(section)]):
        key = exact.public_key(exact.times(private))
        function = "public_key" if turn % 2 else "keygen"
        with residue.watching(function, public="G"):
            if function == "public_key":
                section.expect([key], function, WORKSPACE, public_out, exact.scalar(private))
            else:
                random = random_for(section, private)
                section.expect([exact.scalar(private), key], function, WORKSPACE, private_out, public_out, random)
    for what, bad in bad_private_keys(section):
        with residue.watching("public_key"):
            section.refuse(Status.ERROR_PRIVATE_KEY, what, "public_key", WORKSPACE, public_out, bad)
    for what, random in useless_random(section):
        with residue.watching("keygen"):
            section.refuse(Status.ERROR_RANDOM, what, "keygen", WORKSPACE, private_out, public_out, random)
    _overlapping_key_pairs(section)


def _overlapping_key_pairs(section: Section) -> None:
    exact, number = section.exact, any_scalar(section)
    private, key, random = exact.scalar(number), exact.public_key(exact.times(number)), random_for(section, number)
    expect_with_overlaps(section, JUST_AFTER, [key], "public_key", WORKSPACE, Out(len(key)), private)
    expect_with_overlaps(
        section, JUST_AFTER, [private, key], "keygen", WORKSPACE, Out(len(private)), Out(len(key)), random
    )
    if overlaps_are_promised(section, "keygen"):
        for shift in (1 - len(private), 0, len(key) - 1):
            arguments = (WORKSPACE, Out(len(private), over=2, shift=shift), Out(len(key)), random)
            section.refuse(Status.ERROR_OVERLAP, "two keys that share memory", "keygen", *arguments)


def _unreadable_coordinates(section: Section) -> None:
    """A library that passed over a refused coordinate would still hold that of the key before."""
    exact, field = section.exact, section.exact.curve.field
    (x, y), largest = exact.curve.generator, 256**field.byte_length - 1
    good = exact.public_key((x, y))
    for point in ((largest, y), (x, largest)) if largest >= field.q else ():
        section.expect([], "check_public_key", WORKSPACE, good, len(good))
        what = "a coordinate outside the field"
        section.refuse(Status.ERROR_PUBLIC_KEY, what, "check_public_key", WORKSPACE, exact.public_key(point), len(good))


def public_keys(section: Section) -> None:
    exact = section.exact
    full, compressed = exact.public_key(exact.curve.generator), exact.compressed(exact.curve.generator)
    outputs = {
        "check_public_key": [],
        "compress_public_key": [Out(len(compressed))],
        "expand_public_key": [Out(len(full))],
    }
    for turn, private in enumerate(private_keys(section)):
        # A point and its negative have opposite sign bits.
        for sign in (1, -1):
            point = exact.times(sign * private)
            forms, compressed = exact.key_forms(point), exact.compressed(point)
            results = {"check_public_key": [], "compress_public_key": [compressed], "expand_public_key": [forms[0]]}
            for offset, (function, out) in enumerate(outputs.items()):
                key = forms[(turn - 1 - offset) % len(forms)]  # at first, the form that the function does not give
                section.expect(results[function], function, WORKSPACE, *out, key, len(key))
    for key in forms[:2]:
        for function in ("compress_public_key", "expand_public_key"):
            out = outputs[function]
            expect_with_overlaps(section, (-1, 1), results[function], function, WORKSPACE, *out, key, len(key))
    for bad in bad_keys(exact):
        for function, out in outputs.items():
            section.refuse(Status.ERROR_PUBLIC_KEY, bad.what, function, WORKSPACE, *out, bad.key, len(bad.key))
    _unreadable_coordinates(section)


def agreement(section: Section) -> None:
    exact, curve, residue = section.exact, section.exact.curve, Residue(section)
    peer, out = exact.times(any_scalar(section)), Out(curve.field.byte_length)
    forms = exact.key_forms(peer)

    def agree(function: str, private: int, factor: int, key: bytes) -> None:
        arguments = (WORKSPACE, out, exact.scalar(private), key, len(key))
        with residue.watching(function, public=key if factor % curve.order else None):
            if factor % curve.order:
                section.expect([exact.element(exact.times(private * factor, peer)[0])], function, *arguments)
            else:
                section.refuse(Status.ERROR_PUBLIC_KEY, "a cofactor that n divides", function, *arguments)

    for turn, private in enumerate(private_keys(section)):
        agree("ecdh", private, 1, forms[turn % len(forms)])
    for key in forms[: 1 + section.thorough]:
        agree("ecdh_cofactor", any_scalar(section), curve.cofactor, key)
    private = any_scalar(section)
    private_key = exact.scalar(private)
    for function, factor in (("ecdh", 1), ("ecdh_cofactor", curve.cofactor)):
        if factor % curve.order:
            secret = exact.element(exact.times(private * factor, peer)[0])
            arguments = (WORKSPACE, out, private_key, forms[0], len(forms[0]))
            expect_with_overlaps(section, JUST_AFTER, [secret], function, *arguments)
        for what, bad_private in bad_private_keys(section):
            with residue.watching(function):
                arguments = (WORKSPACE, out, bad_private, forms[0], len(forms[0]))
                section.refuse(Status.ERROR_PRIVATE_KEY, what, function, *arguments)
        for bad in bad_keys(exact):
            with residue.watching(function):
                arguments = (WORKSPACE, out, private_key, bad.key, len(bad.key))
                section.refuse(Status.ERROR_PUBLIC_KEY, bad.what, function, *arguments)
