"""SHA-2's compression functions, where a folder has them in assembly. `functions/symmetric/kernels.py` proves them."""

from ecgen_verify.specs.records import Parameter, Part

HASH_OF = {"sha256_rounds": "sha256", "sha512_rounds": "sha512"}
STORED_BITS = 32  # their operands are arrays of uint32_t on every machine

_CHAIN_BITS = {"sha256": 256, "sha512": 512}


def compression_parameters(routine: str, word_bits: int) -> tuple[Parameter, ...]:
    """They never overlap."""
    bits = _CHAIN_BITS[HASH_OF[routine]]
    sizes = {"chain": bits, "block": 2 * bits}
    return tuple(Parameter(name, (Part(size // word_bits, 2**size - 1),), writes=True) for name, size in sizes.items())
