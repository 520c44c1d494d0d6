"""A built folder: its description, which is the specification, and its manifest, which is only hints."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from ecgen_verify.arithmetic import Field, remainder
from ecgen_verify.compiler import Compiler, compiler_of
from ecgen_verify.curves import Curve, shape_of
from ecgen_verify.machine.errors import CannotJudge
from ecgen_verify.machine.targets import TARGETS
from ecgen_verify.revisions import LATEST, revision

HASH_NAMES = ("sha256", "sha384", "sha512")


class FolderError(Exception):
    """The folder cannot be read, or contradicts itself."""


def number(text: object) -> int:
    """An integer of the manifest or the description: decimal, or hex with 0x."""
    return int(str(text), 0)


@dataclass(frozen=True)
class Layout:
    """How the elements of one field are stored."""

    name: str
    field: Field
    word_bits: int
    coefficients: int
    coefficient_words: int
    bound: int
    factor: int
    wide_words: int
    wide_bound: int
    integer_words: int

    @property
    def words(self) -> int:
        return self.coefficients * self.coefficient_words

    def value(self, words: Sequence[int]) -> int:
        """The element that these stored words stand for."""
        size, field = self.coefficient_words, self.field
        stored = [
            sum(word << self.word_bits * i for i, word in enumerate(words[start : start + size]))
            for start in range(0, self.words, size)
        ]
        element = remainder(stored[0], field.polynomial) if field.kind == "binary" else field.join(stored)
        return element if self.factor == 1 else field.mul(element, self.inverse_factor)

    @cached_property
    def inverse_factor(self) -> int:
        field = self.field
        return field.inv(self.factor) if field.kind == "binary" else pow(self.factor, -1, field.p)


@dataclass(frozen=True)
class Routine:
    name: str
    file: str
    kind: str  # kernel or program
    parameters: tuple[Mapping[str, Any], ...]
    facts: Mapping[str, Any]


@dataclass(frozen=True)
class Eddsa:
    hash: str  # sha512 or shake256
    domain: bytes


@dataclass(frozen=True)
class Folder:
    path: Path
    prefix: str
    target: str
    word_bits: int
    options: Mapping[str, str]  # as the description gives them, where a proof relies on one
    field: Field
    curve: Curve | None
    layouts: Mapping[str, Layout]  # fe, sc and fp, where the build has them
    routines: Mapping[str, Routine]
    manifest: Mapping[str, Any]
    described_targets: tuple[str, ...] = ()
    name: str = ""  # the description's
    eddsa: Eddsa | None = None
    noise_name: str | None = None
    cc: str | None = None  # in place of the Makefile's compiler
    cflags: tuple[str, ...] = ()  # after the Makefile's flags

    @cached_property
    def compiler(self) -> Compiler:
        # The platform keeps r9 from all of its code, whatever this folder's Makefile says.
        reserved = ("-ffixed-r9",) if self.options["reserve_r9"] == "yes" else ()
        target = TARGETS.get(self.target, TARGETS["x86-64"])
        compiler = compiler_of(self.path, target, self.cc, self.cflags + reserved)
        if self.target in TARGETS and not target.runs_on(compiler.core):
            raise CannotJudge(
                f"`{compiler.name}` compiles for {compiler.core.name}, so the prover cannot judge a folder "
                f"for {self.target} with it"
            )
        return compiler

    @property
    def revision(self) -> int:
        return revision(self.manifest)

    @property
    def form(self) -> str:
        return self.curve.form if self.curve else Curve.form

    def symbol(self, routine: str) -> str:
        return f"{self.prefix}_{routine}"


def read_folder(path: Path, cc: str | None = None, cflags: Sequence[str] = ()) -> Folder:
    manifest_file = path / "manifest.json"
    blamed = str(manifest_file)
    try:
        manifest = json.loads(manifest_file.read_bytes())
        _check_shape(manifest)
        description_file = path / f"{manifest['prefix']}.yaml"
        blamed = f"{manifest_file} or {description_file.name}"
        folder = make_folder(path, manifest, yaml.load(description_file.read_bytes(), Loader=yaml.BaseLoader))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}"
        raise FolderError(f"{cause}; is this a folder that ecgen built, with its manifest.json?") from error
    except KeyError as error:
        raise FolderError(f"{blamed}: the key {error} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError, yaml.YAMLError) as error:
        raise FolderError(f"{blamed}: damaged: {error}") from error
    return replace(folder, cc=cc, cflags=tuple(cflags))


def _check_shape(manifest: Any) -> None:
    if not isinstance(manifest, dict):
        raise ValueError("it is not a manifest of ecgen's")
    kinds = {"prefix": str, "target": str, "options": dict, "files": dict, "fields": dict, "routines": dict}
    for key, kind in kinds.items():
        if not isinstance(manifest[key], kind):
            raise ValueError(f"{key!r} is of the wrong type")
    if not all(isinstance(value, str) for value in (*manifest["options"].values(), *manifest["files"].values())):
        raise ValueError("an option or a file's hash is not text")
    if not re.fullmatch(r"[A-Za-z]\w*", manifest["prefix"]):
        raise ValueError("the prefix is not an identifier")
    if manifest["target"] != "c" and manifest["target"] not in TARGETS:
        raise ValueError(f"it names the unknown target {manifest['target']!r}")
    if revision(manifest) > LATEST:
        raise ValueError(f"revision {revision(manifest)} needs a newer ecgen; this one knows up to {LATEST}")
    if "fe" not in manifest["fields"] or "parts" not in manifest["options"]:
        raise ValueError("it does not say how elements are stored, or which parts were built")


def _form(description: Mapping[str, Any]) -> str:
    return str(description.get("curve", {}).get("form", Curve.form))


def _options(manifest: Mapping[str, Any], description: Mapping[str, Any]) -> dict[str, str]:
    """An option that excuses or selects a proof is never taken from the manifest, which is only hints."""
    target = TARGETS.get(manifest["target"])
    defaults = {
        "cache": target.cache if target else "yes",
        "timing": "constant",
        "cpu": "auto",
        "reserve_r9": "no",
        "addressing": "absolute",
        "inversion": "auto",
        "handshake": "noise",
        "compressed_keys": "yes",
        **dict.fromkeys(HASH_NAMES, "builtin"),
        "parts": "field,sign,verify,ecdh,handshake" if "curve" in description else "field",
    }
    if _form(description) == "montgomery":  # an Edwards curve's folder always names its parts
        defaults["parts"] = "field,ecdh"
    described = description.get("options", {})
    options = {key: str(described.get(key, usual)) for key, usual in defaults.items()}
    options["hashes"] = str(described.get("hashes", _usual_hashes(manifest, description, options["parts"])))
    return dict(manifest["options"]) | options


def _usual_hashes(manifest: Mapping[str, Any], description: Mapping[str, Any], parts: str) -> str:
    if not {"sign", "verify"} & set(parts.split(",")):
        return "none"
    if revision(manifest) == 1:
        return "sha256"
    if _form(description) == "edwards":
        names = ["sha256"] * ("handshake" in parts) + ["sha512"] * (description["eddsa"]["hash"] == "sha512")
        return ",".join(names) or "none"
    bits = number(description["curve"]["order"]).bit_length()
    return ",".join(HASH_NAMES[: 1 + (bits > 256) + (bits > 384)])


def make_folder(path: Path, manifest: Mapping[str, Any], description: Mapping[str, Any]) -> Folder:
    word_bits = number(manifest["word_bits"])
    if manifest["format"] != 1 or word_bits not in (8, 16, 32, 64):
        raise ValueError("unknown format or word size")
    field = _field(description["field"])
    fields = {"fe": field}
    curve = None
    if "curve" in description:
        keys = ("a", "d" if _form(description) == "edwards" else "b", "gx", "gy", "order", "cofactor")
        curve = shape_of(field, _form(description))(field, *(number(description["curve"][key]) for key in keys))
        fields["sc"] = Field("prime", curve.order)
    if field.kind == "extension":
        fields["fp"] = Field("prime", field.p)
    layouts = {name: _layout(name, fields[name], word_bits, hints) for name, hints in manifest["fields"].items()}
    if "fp" in layouts and any(
        getattr(layouts["fp"], key) != getattr(layouts["fe"], key) for key in ("coefficient_words", "bound", "factor")
    ):
        raise ValueError("fp is not stored as a coefficient of fe is")
    routines = {
        name: Routine(name, entry["file"], entry["kind"], tuple(entry["parameters"]), entry.get("facts", {}))
        for name, entry in manifest["routines"].items()
    }
    prefix, target, options = manifest["prefix"], manifest["target"], _options(manifest, description)
    targets = tuple(description.get("targets", ()))
    folder = Folder(path, prefix, target, word_bits, options, field, curve, layouts, routines, manifest, targets)
    folder = replace(folder, name=str(description.get("name", "")))
    if "eddsa" not in description:
        return folder
    eddsa = Eddsa(description["eddsa"]["hash"], description["eddsa"]["domain"].encode())
    return replace(folder, eddsa=eddsa, noise_name=description.get("noise_name"))


def _field(entry: Mapping[str, str]) -> Field:
    if entry["kind"] == "prime":
        return Field("prime", number(entry["p"]))
    text = entry["polynomial"].replace(" ", "")
    if entry["kind"] == "binary" and re.fullmatch(r"(x(\^\d{1,4})?\+)+1", text):
        polynomial = 0
        for term in text.split("+"):
            polynomial ^= 1 if term == "1" else 1 << int(term[2:] or 1)
        return Field("binary", 2, polynomial.bit_length() - 1, polynomial)
    if entry["kind"] == "extension" and (match := re.fullmatch(r"x\^(\d{1,4})-(\d+)", text)):
        return Field("extension", number(entry["p"]), int(match[1]), omega=int(match[2]))
    raise ValueError(f"the field {dict(entry)} is not in canonical form")


def _layout(name: str, field: Field, word_bits: int, hints: Mapping[str, Any]) -> Layout:
    keys = ("coefficients", "coefficient_words", "bound", "factor", "wide_words", "wide_bound", "integer_words")
    layout = Layout(name, field, word_bits, *(number(hints[key]) for key in keys))
    binary = field.kind == "binary"
    size = field.q if binary else field.p
    checks = {
        "coefficients": layout.coefficients == (field.degree if field.kind == "extension" else 1),
        "bound": size - 1 <= layout.bound < 1 << word_bits * layout.coefficient_words
        and not (binary and layout.bound & layout.bound + 1),
        "factor": layout.factor > 0
        and (remainder(layout.factor, field.polynomial) if binary else layout.factor % size),
        "wide_bound": 0 <= layout.wide_bound < 1 << word_bits * layout.wide_words
        and not (binary and layout.wide_bound & layout.wide_bound + 1),
        "integer_words": field.q <= 1 << word_bits * layout.integer_words,
    }
    for key, holds in checks.items():
        if not holds:
            raise ValueError(f"`{key}` of {name} does not suit the field")
    return layout
