"""Montgomery and Edwards curves that are not shipped: published ones, and toys. And a folder as a Python object."""

import ctypes
from functools import cache
from itertools import product

from runtime.library import Library
from support import build, saved

PUBLISHED = {
    # Bernstein, Hamburg, Krasnova and Lange, "Elligator": a = 1.
    "curve1174": """
field: {kind: prime, p: 2^251 - 9}
curve:
  form: edwards
  a: 1
  d: -1174
  gx: 1582619097725911541954547006453739763381091388846394833492296309729998839514
  gy: 3037538013604154504764115728651437646519513534305223422754827055689195992590
  order: 2^249 - 11332719920821432534773113288178349711
eddsa: {hash: shake256, domain: SigCurve1174}
noise_name: 1174
""",
    # ERC-2494: a general a, over a prime of no special form, in which 2^28 divides p - 1.
    "babyjubjub": """
field: {kind: prime, p: 21888242871839275222246405745257275088548364400416034343698204186575808495617}
curve:
  form: edwards
  a: 168700
  d: 168696
  gx: 5299619240641551281634865583518297030282874472190772894086521144482721001553
  gy: 16950150798460657717958625567821834550301663161624707787222815936182638968203
  order: 2736030358979909402780800718157159386076813972158567259200215660948447373041
eddsa: {hash: sha512, domain: SigBabyJubjub}
""",
    # Aranha, Barreto, Pereira and Ricardini, "A note on high-security general-purpose elliptic curves".
    "m221": """
field: {kind: prime, p: 2^221 - 3}
curve: {form: montgomery, a: 117050, gx: 4, order: 2^218 + 438651314700378199859927091142747}
""",
}


def published(name):
    return saved(f"name: {name}{PUBLISHED[name]}", name)


class Toy:
    """Its whole group, found by trying every pair of coordinates, with none of the generator's arithmetic."""

    def __init__(self, form, p, a, b):
        self.form, self.p, self.a, self.b = form, p, a % p, b
        self.identity = (0, 1) if form == "edwards" else None
        self.points = [point for point in product(range(p), repeat=2) if self.gap(*point) % p == 0]
        count = len(self.points) + (form == "montgomery")
        self.cofactor = count & -count
        self.order = count // self.cofactor
        self.generator = next(g for point in self.points if (g := self.times(self.cofactor, point)) != self.identity)

    def gap(self, x, y):
        if self.form == "edwards":
            return self.a * x * x + y * y - 1 - self.b * x * x * y * y
        return x**3 + self.a * x * x + x - self.b * y * y

    def add(self, first, second):
        if first is None or second is None:
            return first or second
        p, (x1, y1), (x2, y2) = self.p, first, second
        if self.form == "edwards":
            term = self.b * x1 * x2 * y1 * y2
            x, y = (x1 * y2 + y1 * x2) * pow(1 + term, -1, p), (y1 * y2 - self.a * x1 * x2) * pow(1 - term, -1, p)
            return x % p, y % p
        if x1 == x2 and (y1 + y2) % p == 0:
            return None
        rise, run = (3 * x1 * x1 + 2 * self.a * x1 + 1, 2 * self.b * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, p)
        x = (self.b * slope * slope - self.a - x1 - x2) % p
        return x, (slope * (x1 - x) - y1) % p

    def multiples(self, point, count):
        found = [self.identity]
        while len(found) < count:
            found.append(self.add(found[-1], point))
        return found

    def times(self, scalar, point):
        return self.multiples(point, scalar + 1)[-1]

    @property
    def path(self):
        (gx, gy), second = self.generator, "d" if self.form == "edwards" else "b"
        numbers = f"a: {self.a}, {second}: {self.b}, gx: {gx}, gy: {gy}, order: {self.order}, cofactor: {self.cofactor}"
        text = (
            f"name: toy\ninsecure: true\nfield: {{kind: prime, p: {self.p}}}\ncurve: {{form: {self.form}, {numbers}}}\n"
        )
        return saved(text + "eddsa: {hash: shake256, domain: SigToy}\n" * (self.form == "edwards"))


TOYS = {
    "minus_one": ("edwards", 109, -1, 11),  # 8 * 13 points; p = 5 mod 8
    "one": ("edwards", 127, 1, 10),  # 4 * 31 points; p = 3 mod 4
    "general": ("edwards", 97, 3, 10),  # 4 * 29 points; 2^5 divides p - 1
    "two_bytes": ("edwards", 241, -1, 33),  # 4 * 59 points; the sign has a byte to itself
    "montgomery": ("montgomery", 101, 6, 1),  # 8 * 13 points
    "whole_byte": ("montgomery", 251, 17, 6),  # 4 * 67 points
}
NIELS = {"fixed_point": "comb", "word": 64, "tables": 48, "cache": "no"}  # with which a toy's comb is in Niels form


@cache
def toy(name):
    return Toy(*TOYS[name])


class Clamped(Library):
    def agree(self, private, public, stem=""):
        return self.output(f"{stem}ecdh", "FIELD", private, public, len(public))

    def expanded(self, private):
        key = ctypes.create_string_buffer(1024)
        assert self.status("expand_key", key, private) == 0
        return key

    def signed(self, key, message, context=None, prehashed=False):
        function, last = _in_form("sign", message, context, prehashed)
        return self.output(function, "SIGNATURE", key, *last)

    def verdict(self, signature, public, message, context=None, prehashed=False):
        function, last = _in_form("verify", message, context, prehashed)
        return self.status(function, signature, public, len(public), *last)


def _in_form(verb, message, context, prehashed):
    if prehashed:
        return f"{verb}_prehashed", (message, context, len(context))
    if context is None:
        return f"{verb}_message", (message, len(message))
    return f"{verb}_context", (message, len(message), context, len(context))


def folder_of(curve, target="c", **options):
    return build(curve, target, prefix="e", **options)


@cache
def load(curve, target="c", **options):
    return Clamped(folder_of(curve, target, **options))
