"""Seeded inputs, half of them built from the words at which carries happen."""

from collections.abc import Mapping, Sequence
from random import Random

from ecgen_verify.algebra.evaluate import Simulation
from ecgen_verify.graph import Graph, Node, Value


def simulate(
    graph: Graph, bounds: Mapping[Value, int], word_bits: int, special: Sequence[int], count: int, seed: int = 0
) -> Simulation:
    """`special` holds numbers, such as the modulus, near which an input is worth trying."""
    random = Random(seed)

    def free(node: Node) -> list[int]:
        bound = bounds.get(node.bits, (1 << len(node.bits)) - 1)
        plain = [bound, 0, min(1, bound), max(bound - 1, 0), bound // 2, (bound + 1) // 2]
        draws = (_edge(random, bound, word_bits, special) if i % 2 else random.randint(0, bound) for i in range(count))
        return [*plain, *draws][:count] if node.bits in bounds else list(draws)

    return Simulation(graph, count, free)


def _edge(random: Random, bound: int, word_bits: int, special: Sequence[int]) -> int:
    bits, style = bound.bit_length(), random.randrange(4)
    if style == 0:
        centre = random.choice([0, bound, 1 << random.randint(0, bits), *special])
        number = centre + random.choice([0, 0, 1, -1, 2, -2, random.randint(-64, 64)])
        return min(max(number, 0), bound)
    size = random.choice([word_bits, word_bits, max(word_bits // 2, 4)])
    full, number = (1 << size) - 1, 0
    for at in range(0, bits, size):
        words = [0, full, full, bound >> at & full]
        if style > 1:
            words += [1, full - 1, 1 << size - 1, full >> 1, random.getrandbits(size)]
        number |= random.choice(words) << at
    return (number & (1 << bits) - 1) % (bound + 1)
