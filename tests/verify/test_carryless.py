"""The carry-less product means the same as a number, in SMT-LIB and as a circuit."""

import random

import pytest
from flint import nmod_poly

from curvesmith.verify.solve.blast import Blaster
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks


def product(a, b):
    x, y = (nmod_poly([n >> i & 1 for i in range(64)], 2) for n in (a, b))
    return sum(int(c) << i for i, c in enumerate((x * y).coeffs()))


@pytest.mark.parametrize("width", [8, 64])
@pytest.mark.parametrize("second", ["a", "b"])
def test_every_translation_agrees_with_flint(width, second):
    rng = random.Random(width)
    values = {name: rng.getrandbits(width) | 1 << width - 1 for name in ("a", second)}
    expected = product(values["a"], values[second])
    term = terms.carryless_mul(terms.var("a", width), terms.var(second, width))
    assert walks.substitute(term, values).known == expected

    circuit = Circuit()
    (nodes,) = Blaster(circuit).blast([term])
    simulated = circuit.simulate({name: [value] for name, value in values.items()}, 1)
    assert sum(simulated[node] << i for i, node in enumerate(nodes)) == expected

    differs = terms.invert(terms.equal(term, terms.const(expected, 2 * width)))
    for name, value in values.items():
        differs = terms.and_(
            differs, terms.equal(terms.var(name, width), terms.const(value, width))
        )
    assert ask(word_obligation("the product", differs)).holds


def test_a_product_with_a_constant_is_linear():
    circuit, term = Circuit(), terms.carryless_mul(terms.var("a", 64), terms.const(0x425, 64))
    assert circuit.degree(Blaster(circuit).blast([term])[0]) == 1
