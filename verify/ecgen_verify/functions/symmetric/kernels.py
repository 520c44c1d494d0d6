"""Proves a compression function in assembly: what its bytes compute has the normal form of FIPS 180-4's rounds."""

from collections.abc import Mapping, Sequence
from functools import partial
from random import Random

from ecgen_verify.algebra.evaluate import Simulation, cone
from ecgen_verify.claims import Buffer, Claim, Fault, FrontEnd, Result, Status
from ecgen_verify.folder import Folder
from ecgen_verify.functions.standards.sha2 import HASHES, Hash, compress_words
from ecgen_verify.functions.symmetric.words import LIMB_BITS, ONE, ZERO, Bits, NormalForms, Word
from ecgen_verify.graph import MAX_WIDTH, NODE_SHIFT, Graph, Node, Op, Value, concat
from ecgen_verify.specs.compression import HASH_OF, STORED_BITS, compression_parameters

_WHAT = "the compression function of FIPS 180-4"


def prove_compression(folder: Folder, routine: str, front_end: FrontEnd, seconds: float) -> list[Result]:
    """No solver runs, so it needs no deadline."""
    sha, graph, result = HASHES[HASH_OF[routine]], Graph(), partial(Result, routine, front_end.path)
    chain, block = buffers = [
        Buffer(each.name, tuple(graph.input(each.name, STORED_BITS) for _ in range(each.words)), each.writes)
        for each in compression_parameters(routine, STORED_BITS)
    ]
    try:
        final_chain, _ = front_end.execute(graph, routine, buffers)
        if graph.lookups:  # which cache=no lets pass, and nothing here shows to stay within its table
            raise Fault(Claim.MEMORY, "a secret decides an address", graph.nodes[graph.lookups[0]].location)
    except Fault as fault:
        return [result(fault.claim, Status.FAILED, fault.detail, fault.location)]
    results = [result(claim, Status.PROVED) for claim in front_end.claims]

    inputs, found = _whole_words(sha, chain.words + block.words), _whole_words(sha, final_chain)
    words = _normal_forms(graph, [*inputs, *found])
    if words[len(inputs) :] == _standard(sha, words[: len(inputs)]):
        return [*results, result(Claim.VALUE, Status.PROVED)]
    if example := _failing_input(sha, graph, inputs, found):
        return [*results, result(Claim.VALUE, Status.FAILED, f"it does not compute {_WHAT}", "", example)]
    detail = f"not proved: its sums and Boolean functions are not those of {_WHAT}"
    return [*results, result(Claim.VALUE, Status.FAILED, detail)]


def _whole_words(sha: Hash, stored: Sequence[Value]) -> list[Value]:
    """The high half of a long word lies first."""
    parts = sha.word_bits // STORED_BITS
    return [concat(reversed(stored[start : start + parts])) for start in range(0, len(stored), parts)]


def _standard(sha: Hash, inputs: Sequence[Word]) -> list[Word]:
    return compress_words(sha, inputs[:8], inputs[8:])


def _normal_forms(graph: Graph, values: Sequence[Value]) -> list[Word]:
    forms, outputs = NormalForms(), dict[int, Bits]()

    def read(value: Value) -> Word:
        plain = (outputs[bit >> NODE_SHIFT][(bit >> 1) % MAX_WIDTH] if bit > 1 else ZERO for bit in value)
        return Word(forms, tuple(form ^ ONE if bit & 1 else form for bit, form in zip(value, plain, strict=True)))

    for number in cone(graph, values):
        node = graph.nodes[number]
        word = _meaning(node, [read(operand) for operand in node.operands]) or forms.unknown(number, len(node.bits))
        outputs[number] = word.bits
    return [read(value) for value in values]


def _meaning(node: Node, operands: Sequence[Word]) -> Word | None:
    """None for an input, and for any operation that the normal form does not follow."""
    match node.op, operands:
        case Op.XOR, [a, b]:
            return a ^ b
        case Op.AND, [a, b]:
            return a & b
        case Op.ADD, [a, b, carry]:
            width = -(-len(a.bits) // LIMB_BITS) * LIMB_BITS
            return a.resized(width).with_carry(b.resized(width), carry.bits[0]).resized(len(node.bits))
    return None


def _failing_input(sha: Hash, graph: Graph, inputs: Sequence[Value], found: Sequence[Value]) -> Mapping[str, str]:
    """Most faults show on any input. Empty if this one does not."""
    random, forms, simulation = Random(0), NormalForms(), Simulation(graph, 1)
    numbers = [random.getrandbits(sha.word_bits) for _ in inputs]
    for value, number in zip(inputs, numbers, strict=True):
        simulation.assign(value, [number])
    expected = _standard(sha, [forms.constant(number, sha.word_bits) for number in numbers])
    if [simulation(value)[0] for value in found] == [word.number for word in expected]:
        return {}
    digits = [f"{number:0{sha.word_bits // 4}x}" for number in numbers]
    return {"chain": "0x" + "".join(digits[:8]), "block": "0x" + "".join(digits[8:])}
