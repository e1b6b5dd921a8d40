"""Terms, their SMT-LIB text and their circuits against plain integer arithmetic."""

import random

import pytest

from curvesmith.isa.opcodes import OPERATORS, Opcode, Operation, evaluate
from curvesmith.verify.readers.assembly import opcodes
from curvesmith.verify.reference import Field, OptimalField
from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.solve import holes
from curvesmith.verify.solve.blast import Blaster
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.exponent import inverse_obligation
from curvesmith.verify.solve.identities import Identities
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.solve.product import product_obligations
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms as t
from curvesmith.verify.symbolic import walks
from curvesmith.verify.trouble import UnreadableError

FIELD = Field(1 << 17 | 0b1001)


def signed(value):
    return value - (value >> 7 << 8)


def expression(rng, values, depth):
    """A random 8-bit term, and its value."""
    if depth == 0:
        name, number = rng.choice(list(values)), rng.choice([0, 1, 0x11, 0xF0, 0xFF])
        return (
            (t.var(name, 8), values[name]) if rng.random() < 0.7 else (t.const(number, 8), number)
        )
    a, x = expression(rng, values, depth - 1)
    b, y = (a, x) if rng.random() < 0.1 else expression(rng, values, rng.randrange(depth))
    n, table = rng.randrange(10), [rng.getrandbits(8) for _ in range(8)]
    low = n % 7 + 1
    term, value = rng.choice(
        [
            (t.xor(a, b), x ^ y),
            (t.and_(a, b), x & y),
            (t.or_(a, b), x | y),
            (t.add(a, b), x + y),
            (t.sub(a, b), x - y),
            (t.mul(a, b), x * y),
            (t.extract(t.mul(t.resize(a, 16), t.resize(b, 16)), 8, 8), x * y >> 8),
            (t.invert(a), ~x),
            (t.shift_left(a, n), x << n),
            (t.shift_right(a, n), x >> n),
            (t.shift_right(a, n, signed=True), signed(x) >> n),
            (t.extract(t.concat([a, b]), low, 8), (x | y << 8) >> low),
            (t.resize(t.equal(a, b), 8), x == y),
            (t.resize(t.below(a, b), 8, signed=True), -(x < y)),
            (t.choose(t.bit(a, low), a, b), x if x >> low & 1 else y),
            (t.lookup(t.resize(a, 3), [t.const(e, 8) for e in table]), table[x & 7]),
        ]
    )
    return term, value & 0xFF


@pytest.mark.parametrize("seed", range(8))
def test_each_encoding_gives_the_value(seed):
    rng = random.Random(seed)
    for trial in range(150):
        values = {name: rng.choice([0, 0xFF, rng.getrandbits(8)]) for name in "abc"}
        term, value = expression(rng, values, 4)
        assert not value & ~term.ones
        assert walks.substitute(term, values).known == value

        circuit = Circuit()
        (bits,) = Blaster(circuit).blast([term])
        seen = circuit.simulate({name: [values[name]] for name in circuit.variables}, 1)
        assert sum(seen[node] << i for i, node in enumerate(bits)) == value

        if trial % 10 == 0:
            inputs = t.concat(t.var(name, 8) for name in values)
            given = t.equal(inputs, t.concat(t.const(v, 8) for v in values.values()))
            right = t.equal(term, t.const(value, 8))
            assert ask(word_obligation("", t.and_(given, t.invert(right)))).holds
            assert not ask(word_obligation("", t.and_(given, right))).holds


@pytest.mark.parametrize(("operator", "count"), OPERATORS)
@pytest.mark.parametrize("word", [8, 32])
def test_an_added_opcode_means_the_same_to_the_proof_and_to_the_simulator(operator, count, word):
    rng = random.Random(operator)
    # The product fills both halves of the first operand.
    operands = (Operation("*", ("r0", "r3")), "r1", "r2")[:count]
    whole = Operation(operator, operands)
    opcode = Opcode("x", "x", (), (("r0", whole), ("r1", Operation(">>", (whole, word)))), "0", 1)
    registers = [t.var(f"r{n}", word) for n in range(4)]
    opcodes.execute(registers, opcode, {})
    for _ in range(40):
        values = {f"r{n}": rng.choice([0, 1, 7, 2 * word, rng.getrandbits(word)]) for n in range(4)}
        assert walks.substitute(t.concat(registers[:2]), values).known == evaluate(
            whole, word, values
        )


def test_a_column_that_can_receive_a_carry_is_not_claimed_and_its_lemma_fails():
    columns = holes.CarrylessColumns()
    assert not columns.claim(0x55, 0x55, 16, 0x5555)
    assert not ask(holes._lemma(0x55, 0x55, 16, 0x5555)).holds
    assert columns.claim(0x49, 0x49, 16, 0x1249)
    assert [ask(lemma).holds for lemma in columns.lemmas()] == [True]


@pytest.mark.parametrize("fault", [None, "product", "reduction", "constant"])
def test_z3_alone_refuses_a_wrong_product(fault):
    circuit = Circuit()
    a, b = t.var("a", 17), t.var("b", 17)
    field = Field(1 << 17 | 0b100001) if fault == "reduction" else FIELD
    (bits,) = Blaster(circuit).blast([t.field_mul(field, a, b)])
    extra = {"product": circuit.and_(circuit.variables["a"][3], circuit.variables["b"][9])}
    bits[5] = circuit.xor(bits[5], {**extra, "constant": 1}.get(fault, 0))
    obligations = product_obligations(circuit, FIELD, [("a", "b")], bits)
    assert all(ask(obligation).holds for obligation in obligations) == (fault is None)


def test_only_the_inverse_has_the_right_exponent():
    field, a = Field(0b1011), t.var("a", 3)
    powers = [a]
    for _ in range(13):
        powers.append(t.field_mul(field, powers[-1], a))
    right = [e for e, p in enumerate(powers, 1) if ask(inverse_obligation(p, "a", field)).holds]
    assert right == [6, 13]


@pytest.mark.parametrize(
    ("prime", "ring"),
    [(2, Residues(32771, 16, 16)), (251, Residues(251, 16)), (251, OptimalField(241, 2, 7, 8))],
)
def test_a_product_in_another_ring_is_none_of_the_field(prime, ring):
    x = t.var("x", 16)
    with pytest.raises(UnreadableError, match="field operations alone"):
        Identities(16, {}, prime).zero("", t.field_mul(ring, x, x))


def test_elements_are_indeterminates_of_characteristic_two():
    identities, x, y = Identities(17, {}), t.var("x", 17), t.var("y", 17)

    def square(value):
        return t.field_mul(FIELD, value, value)

    assert ask(identities.zero("", t.xor(square(t.xor(x, y)), t.xor(square(x), square(y))))).holds
    assert identities.zero("", t.xor(square(x), x)) is None
    identities.assume_nonzero(x)
    assert ask(identities.nonzero("", square(x))).holds
    assert identities.nonzero("", t.field_mul(FIELD, x, y)) is None
    assert identities.nonzero("", t.xor(square(x), x)) is None
