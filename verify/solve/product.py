"""Cutting a field multiplication in two: the polynomial product, and its reduction.

In one piece a dense polynomial would cost m^3 monomials. The code need not hold the unreduced
product anywhere: simulation finds the sums of its coefficients that the circuit passes through.
Simulation only says where to cut. Z3 proves both halves, so a bad guess fails, and never passes.
"""

import random
from collections.abc import Sequence

from curvesmith.verify.reference import Field
from curvesmith.verify.solve.blast import Bits, polynomial_product, reduce
from curvesmith.verify.solve.circuit import XOR, ZERO, Circuit
from curvesmith.verify.solve.holes import positions
from curvesmith.verify.solve.obligation import Obligation
from curvesmith.verify.symbolic.terms import mask

_PAIRS = 128


def product_obligations(
    circuit: Circuit, field: Field, pairs: Sequence[tuple[str, str]], result: Bits
) -> list[Obligation]:
    """That `result` is the sum of the products of these pairs of variables."""
    size = field.degree
    operands = [[circuit.variable(name, size) for name in pair] for pair in pairs]
    patterns: dict[str, list[int]] = {}
    for index, (a, b) in enumerate(pairs):
        probes = _probes(size, index, len(pairs))
        patterns |= {a: [p[0] for p in probes], b: [p[1] for p in probes]}
    behaviour = circuit.simulate(patterns, len(probes))
    products = [polynomial_product(circuit, *pair) for pair in operands]
    defined = [coefficient for product in products for coefficient in product]
    abstract = circuit.variable("coefficients of the product", len(defined))

    # Each node equals `rest + folded`, once `abstract` is read as `defined` and `cuts` are zero.
    rest: dict[int, int] = {}
    folded: dict[int, int] = {}
    coefficients_of_rest: dict[int, int] = {}
    cuts = []
    for node in circuit.cone(result):
        kind, left, right = circuit.gates[node]
        seen = behaviour[node]
        if kind == XOR:
            rest[node] = circuit.xor(rest[left], rest[right])
            folded[node] = circuit.xor(folded[left], folded[right])
            chosen = coefficients_of_rest[left] ^ coefficients_of_rest[right]
        else:
            rest[node], folded[node], chosen = node, ZERO, seen >> 3 * _PAIRS
        follows_product = not (seen ^ seen >> _PAIRS | seen >> 2 * _PAIRS) & mask(_PAIRS)
        if rest[node] > 1 and seen and follows_product:
            indices = positions(chosen)
            cuts.append(circuit.total([rest[node], *(defined[k] for k in indices)]))
            folded[node] = circuit.total([folded[node], *(abstract[k] for k in indices)])
            rest[node], chosen = ZERO, 0
        coefficients_of_rest[node] = chosen

    length = len(products[0])
    wanted = reduce(circuit, field, [circuit.total(abstract[k::length]) for k in range(length)])
    cuts += [rest[node] for node in result if rest[node] != ZERO]
    errors = [circuit.xor(folded[node], w) for node, w in zip(result, wanted, strict=True)]
    return [
        circuit.all_zero("the polynomial product", cuts),
        circuit.all_zero("the reduction", errors),
    ]


def _probes(size: int, index: int, count: int) -> list[tuple[int, int]]:
    """(xu, v) and (u, xv), which share a product; then factors of 0, and of each power of x.

    They are for one of `count` products, which take turns at the powers.
    """
    generator = random.Random(index)
    powers = [(1 << k // 2, 1 << k - k // 2) for k in range(2 * size - 1)]
    pairs = [[generator.getrandbits(size - 1) for _ in range(2)] for _ in range(_PAIRS)]
    others = [generator.getrandbits(size) for _ in range(_PAIRS)]
    return [
        *((u << 1, v) for u, v in pairs),
        *((u, v << 1) for u, v in pairs),
        *((u, 0) if i % 2 else (0, u) for i, u in enumerate(others)),
        *(power if turn == index else (0, 0) for turn in range(count) for power in powers),
    ]
