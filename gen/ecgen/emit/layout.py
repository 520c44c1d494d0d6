"""The files of a folder, and the sources that go into each."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache

from ecgen.csource.lines import SourceError
from ecgen.emit.hashes import PLACEHOLDER, for_each_hash
from ecgen.model.hashes import Hash
from ecgen.resources import data_folder

PUBLIC_HEADER = "ecgen.h"
COMPILER_HEADER = "ecgen_compiler.h"
TYPES_HEADER = "ecgen_types.h"
INTERNAL_HEADER = "ecgen_internal.h"
# Any other header is written out where it is first included.
HEADERS = (PUBLIC_HEADER, TYPES_HEADER, COMPILER_HEADER, INTERNAL_HEADER)

# A subject, then its sources in the order of reading: paths under runtime/, or under generated/ for the generator's.
# A file of which nothing is reached is not written. A source that two list goes into the one whose first is there.
C_FILES = {
    "ecgen_kernels.c": ("The generated kernels of field and scalar arithmetic.", ["generated/kernels.c"]),
    "ecgen_constants.c": ("The generated constants.", ["generated/constants.c"]),
    "ecgen_field.c": ("Bytes, field elements and scalars.", ["bytes.c", "field.c", "generated/programs.c"]),
    "ecgen_points.c": (
        "Point formulas, and multiplication by scalars.",
        [
            "formulas/*.c",
            "points.c",
            "digits.c",
            "multiples.c",
            "paired.c",
            "edwards.c",
            "multiply.c",
            "generator.c",
            "koblitz.c",
            "endomorphism.c",
        ],
    ),
    "ecgen_keys.c": ("Keys, and key agreement.", ["compressed.c", "subgroup.c", "keys.c", "clamped.c", "rfc7748.c"]),
    "ecgen_group.c": ("Points and scalars.", ["group.c"]),
    "ecgen_hash.c": ("Hashes.", ["compression.c", "sha*.c", "keccak.c"]),
    "ecgen_ecdsa.c": ("Signatures.", ["sign.c", "rfc6979_sha*.c", "combine.c", "verify.c", "der.c"]),
    "ecgen_eddsa.c": ("Signatures.", ["eddsa_sign.c", "combine.c", "shorten.c", "eddsa_verify.c"]),
    "ecgen_handshake.c": (
        "The handshake, and sealed records.",
        ["generated/profile.c", "cipher.c", "certificate.c", "handshake.c", "records.c"],
    ),
    "ecgen_selftest.c": ("The self-test.", ["selftest_clamped.c", "selftest.c"]),
}


def runtime_texts(formulas: Sequence[str], hashes: Sequence[Hash]) -> dict[str, str]:
    """The hand-written library of one build. A source with the placeholder in its name stands for one for each hash."""
    texts = formula_texts(formulas)
    for name, text in _written().items():
        if PLACEHOLDER in name:
            texts |= {for_each_hash(name, [each]): for_each_hash(text, [each]) for each in hashes}
        elif not name.startswith("formulas/"):
            texts[name] = for_each_hash(text, hashes)
    return texts


def formula_texts(stems: Sequence[str]) -> dict[str, str]:
    """These files define the same functions for other curves and coordinates, so a build names those that it takes."""
    return {name: _written()[name] for name in (f"formulas/{stem}.c" for stem in stems)}


@cache
def _written() -> Mapping[str, str]:
    """Each source by its path under runtime/, and each header by its name alone."""
    root = data_folder("runtime")
    paths = (path for path in sorted(root.rglob("*.[ch]")) if "examples" not in path.relative_to(root).parts)
    return {
        path.name if path.suffix == ".h" else path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for path in paths
    }


def c_files(sources: Collection[str]) -> dict[str, str]:
    """The text of each C file, as #include lines for the reader to write out."""
    homes = {
        source: (file, rank)
        for source in sources
        for file, (_, patterns) in sorted(C_FILES.items(), key=lambda item: item[1][1][0] in sources)
        for rank, pattern in enumerate(patterns)
        if fnmatchcase(source, pattern)
    }
    for source in sources:
        if source.endswith(".c") and source not in homes and not source.startswith("examples/"):
            raise SourceError(f"{source} belongs to no file of the folder: add it to C_FILES")
    texts = {file: f'/* {subject} */\n#include "{INTERNAL_HEADER}"\n' for file, (subject, _) in C_FILES.items()}
    for source in sorted(homes, key=homes.__getitem__):
        texts[homes[source][0]] += f'#include "{source}"\n'
    return texts
