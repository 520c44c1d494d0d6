"""SHA-2: a block, a message in pieces, and a message in one piece."""

import re
from typing import Any

from ecgen_verify.functions.api import (
    BYTES,
    ITSELF,
    Assumption,
    Build,
    Bytes,
    Call,
    Cut,
    Loop,
    Number,
    Place,
    Term,
    all_of,
    at_most,
    below,
    bits,
    contract,
    equal,
    ite,
    joined,
    minus,
    negation,
    part_of,
    plus,
    secrets_of,
    wide,
)
from ecgen_verify.functions.standards import sha2
from ecgen_verify.functions.standards.sha2 import HASHES, LENGTH_BITS, Hash
from ecgen_verify.functions.symmetric.rounds import require_rounds
from ecgen_verify.functions.symmetric.states import (
    ALL_WORDS,
    BUFFERED,
    Absorbed,
    buffer_of,
    counted,
    is_external,
    is_in_block,
)
from ecgen_verify.functions.symmetric.words import Word

ANY_HASH = "sha(?:256|384|512)"


def hash_of(c: Call) -> Hash:
    """The one in the function's name."""
    return HASHES[re.findall(ANY_HASH, c.name)[0]]


def given_bytes(c: Call, pointer: Place, length: Number) -> tuple[Place, Bytes]:
    """An input, which may be null if it has no bytes."""
    c.is_null(pointer)
    place = c.buffer(pointer, length)
    return place, Bytes(length, c.given(place, BYTES).at)


def gives_wiped(c: Call, place: Place) -> None:
    c.gives(place.bytes_(), Bytes.zeros(place.size_), BYTES)


# One block.


def _compressor(build: Build, sha: Hash) -> str:
    if sha.word_bits == 64:
        return "sha512_rounds"
    return "sha256_rounds" if "sha256_rounds" in build.folder.routines else "sha256_compress"


def _compress(c: Call, sha: Hash, *states: tuple[Place, Place]) -> None:
    """Each is a chain and a block."""
    given = [(c.given(chain, ALL_WORDS), c.given(block, ALL_WORDS)) for chain, block in states]
    c.overwrites(*(place for state in states for place in state))
    c.run()

    def words(string: Bytes) -> list[Term]:
        size = sha.word_bits // 8
        return [bits(string[i : i + size].number(), sha.word_bits) for i in range(0, string.length, size)]

    def standard(inputs: list[Word]) -> list[Word]:
        return sha2.compress_words(sha, inputs[:8], inputs[8:])

    for (chain, block), (before, message) in zip(states, given, strict=True):
        after = sha2.compress(sha, before, message)
        if c.proving and c.peek(chain) is None:  # or else a callee's contract has given it a value
            found = words(c.get(chain, ALL_WORDS))
            require_rounds(c, found, standard, words(before + message), "the compression function of FIPS 180-4")
            c.put(chain, after, ALL_WORDS)
        c.gives(chain, after, ALL_WORDS)
        c.result(block, ALL_WORDS)


@contract("sha256_compress", "sha256_compress_two", weight=1)
def sha256_compress(c: Call, *states: Place) -> None:
    _compress(c, HASHES["sha256"], *((state.chain, state.block) for state in states))


@contract("sha256_rounds", when=lambda build: "sha256_rounds" in build.folder.routines, proved_by=ITSELF)
@contract("sha512_rounds", when=lambda build: "sha512_rounds" in build.folder.routines, proved_by=ITSELF)
@contract("sha512_rounds", when=lambda build: "sha512_rounds" not in build.folder.routines, weight=1)
def rounds(c: Call, chain: Place, block: Place) -> None:
    """Where they are kernels, `symmetric/kernels.py` holds them against the same rounds of the standard."""
    sha = hash_of(c)
    _compress(c, sha, (c.buffer(chain, sha.chain_bytes // 4), c.buffer(block, sha.block_bytes // 4)))


# Buffering and padding.


@contract(f"{ANY_HASH}_take_block")
def take_block(c: Call, block: Place, message: Place) -> None:
    size = hash_of(c).block_bytes
    block, data = c.buffer(block, size // 4), c.given(c.buffer(message, size), BYTES)
    c.overwrites(block)
    c.run()
    c.gives(block, Bytes(size, data.at), ALL_WORDS)


@contract(f"{ANY_HASH}_fill", weight=1)
def fill(c: Call, state: Place, message: Place, length: Number) -> None:
    """Appends to the unfinished block as much as it has room for."""
    size, message = hash_of(c).block_bytes, c.buffer(message, length)
    data = c.given(message, BYTES)
    total = joined([c.given(state.bytes_high), c.given(state.bytes_low)], 32)
    held = c.given(buffer_of(state), BUFFERED)
    c.needs(equal(held.length, part_of(total, 0, size.bit_length() - 1)), "the block has the bytes that are counted")
    c.needs(negation(equal(length, 0)), "there is a byte")
    c.overwrites(buffer_of(state), state.bytes_low, state.bytes_high)
    room = minus(size, held.length)
    count, block = ite(below(length, room), wide(length), room, 64), held + data

    def taken(s: Loop) -> None:
        i = s.result(s.local("i"))
        s.ensures(at_most(i, count), "no more is taken than there is room for")
        s.gives(s.local("used"), plus(held.length, i))
        s.gives(s.local("message"), message[i:])
        s.result(state.block, ALL_WORDS)
        is_held = is_in_block(s, state.block, block[: plus(held.length, i)], s.result(s.local("word")))
        s.ensures(is_held, "the block holds the bytes that are taken")
        s.decreases(minus(count, i))

    for loop in (0, 1):  # by words, where the machine has them, and by bytes
        c.loop(c.name, loop, taken, overwrites=lambda s: [state.block, s.local("word")])
    c.merge(c.name)
    c.run()
    c.returns(count)
    c.gives(buffer_of(state), block[: plus(held.length, count)], BUFFERED)
    for part in counted(state, plus(total, count)):
        c.gives(*part)


def _block_in(s: Cut, state: Place, block: Bytes) -> Bytes:
    """Proves that the state has this block. Gives it as the C has it, which the solver finds easier."""
    s.require(is_in_block(s, state.block, block), "the block that is compressed is not the standard's")
    found: Bytes = s.get(state.block, ALL_WORDS)
    return found


def init(c: Call, state: Place) -> None:
    c.overwrites(state)
    c.run()
    c.gives(state, Bytes.of([]), Absorbed(hash_of(c)))


def update(c: Call, state: Place, message: Place, length: Number) -> None:
    sha = hash_of(c)
    message, data = given_bytes(c, message, length)
    before = c.given(state, Absorbed(sha))
    after = before + data
    c.needs(below(after.length, 1 << LENGTH_BITS), "a message has fewer than 2^64 bits")
    c.overwrites(state)

    def absorbed(s: Loop) -> None:
        left = s.result(s.local("length"))
        s.ensures(at_most(left, length), "no more is left than there was")
        done = minus(length, left)
        s.gives(s.local("message"), message[done:])
        s.gives(state, so_far := after[: plus(before.length, done)], Absorbed(sha))
        s.decreases(left)
        if s.assuming:
            s.ghost["whole blocks"] = so_far[: sha2.in_whole_blocks(sha, so_far.length)]

    def block_is_full(s: Cut, *_: Any) -> None:
        blocks = s.ghost["whole blocks"]
        block = Bytes(sha.block_bytes, after[blocks.length :].at)
        following = sha2.compress(sha, sha2.chain_after(s, sha, blocks), _block_in(s, state, block))
        # That is how H(N + 1) is defined.
        s.deduce(equal(sha2.chain_after(s, sha, blocks + block).number(), following.number()))

    if c.name.endswith("absorb"):
        c.loop(c.name, 0, absorbed, overwrites=[state])
        c.before(_compressor(c.build, sha), block_is_full)
    c.run()
    c.gives(state, after, Absorbed(sha))


@contract(f"{ANY_HASH}_pad", weight=1)
def pad(c: Call, state: Place) -> None:
    """Leaves the digest at the start of the chain."""
    sha = hash_of(c)
    message = c.given(state, Absorbed(sha))
    c.overwrites(state)
    due, done = sha2.last_blocks(c, sha, message) if c.proving else [], list[Bytes]()

    def block_is_padded(s: Cut, *_: Any) -> None:
        s.require(len(done) < len(due), "the padding has a block too many")
        done.append(_block_in(s, state, due[len(done)]))

    c.before(_compressor(c.build, sha), block_is_padded)
    c.loop(f"{sha.name}_zero_rest", 0, lambda s: _zeroed(s, state.block), overwrites=[state.block])
    c.run()
    c.require(len(done) == len(due), "the padding lacks a block")
    digest = sha2.digest_from(c, sha, message, done) if c.proving else sha2.digest(c, sha, message)
    c.result(state.chain, ALL_WORDS)
    c.gives(state.chain[: sha.digest_bytes // 4], digest, ALL_WORDS)
    c.result(state.pending)


def _zeroed(s: Loop, block: Place) -> Number:
    if not s.assuming and s.previous is None:
        s.ghost["block"] = s.get(block, ALL_WORDS)
    first, taken = s.entry("taken"), s.result(s.local("taken"))
    s.ensures(all_of(at_most(first, taken), at_most(taken, block.size_ // 4)), "the words lie in the block")
    for i in range(block.size_ // 4):
        word = s.ghost["block"][4 * i : 4 * i + 4].number()
        s.gives(block[i], ite(all_of(at_most(first, i), below(i, taken)), 0, word, 32))
    s.decreases(minus(block.size_, taken))
    return taken


def final(c: Call, state: Place, digest: Place) -> None:
    sha = hash_of(c)
    digest = c.buffer(digest, sha.digest_bytes)
    message = c.given(state, Absorbed(sha))
    c.overwrites(state, digest)
    c.run()
    c.gives(digest, sha2.digest(c, sha, message), BYTES)
    if not is_external(c.build, sha):
        gives_wiped(c, state)


def _register_pieces(sha: Hash) -> None:
    """The product's own hash is taken to keep the very contracts that ours is proved to."""
    text = f"the product's {sha.name}_init, _update and _final compute that hash, and write only their state and digest"
    supplied = Assumption(f"{sha.name}=external", text)
    for describe, *steps in ((init, "init"), (update, "update", "absorb"), (final, "final", "close")):
        names = [f"{sha.name}_{step}" for step in steps]
        contract(*names, when=lambda build: not is_external(build, sha), weight=1)(describe)
        contract(names[0], when=lambda build: is_external(build, sha), assumed=supplied)(describe)


for _sha in HASHES.values():
    _register_pieces(_sha)


@contract(ANY_HASH)
def whole(c: Call, w: Place, digest: Place, message: Place, length: Number) -> None:
    sha = hash_of(c)
    digest = c.buffer(digest, sha.digest_bytes)
    message, data = given_bytes(c, message, length)
    c.may_overlap(digest, message)
    c.overwrites(secrets_of(w), digest)
    c.run()
    c.gives(digest, sha2.digest(c, sha, data), BYTES)
    gives_wiped(c, secrets_of(w))
