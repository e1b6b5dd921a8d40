"""The translation of words into integers agrees with the words, and Z3 really checks its lemmas."""

import random
from itertools import product
from math import prod

import pytest

from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.solve.integers.polynomials import constant, plus
from curvesmith.verify.solve.integers.translate import Translation
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.evaluate import evaluator

LIMITS = {"a": 250, "b": 250, "c": 12}


def random_term(generator):
    """Of 16 bits, from the operations that have a form."""
    pool = [terms.resize(terms.var(name, 8), 16) for name in LIMITS]

    def number():
        return terms.const(generator.getrandbits(generator.randint(1, 16)), 16)

    def corrected(x, y):
        modulus, difference = number(), terms.sub(x, y)
        return terms.add(difference, terms.and_(terms.shift_right(difference, 15, True), modulus))

    operations = [
        terms.add,
        terms.sub,
        terms.mul,
        corrected,
        lambda x, y: terms.add(x, number()),
        lambda x, y: terms.and_(x, number()),
        lambda x, y: terms.invert(x),
        lambda x, y: terms.shift_left(x, generator.randrange(16)),
        lambda x, y: terms.shift_right(x, generator.randrange(16), generator.getrandbits(1)),
        lambda x, y: terms.or_(terms.shift_left(x, 5), terms.shift_right(y, 11)),
        lambda x, y: terms.and_(x, terms.resize(terms.bit(y, generator.randrange(16)), 16, True)),
        lambda x, y: terms.resize(terms.below(x, y), 16),
    ]
    for _ in range(9):
        pool.append(generator.choice(operations)(pool[-1], generator.choice(pool)))
    return pool[-1]


def translate(term):
    translation = Translation()
    inputs = {name: translation.system.unknown(limit) for name, limit in LIMITS.items()}
    return translation, *translation.values([term], inputs)


def value_of(polynomial, values):
    return sum(c * prod(values[n] for n in monomial) for monomial, c in polynomial.items())


@pytest.mark.parametrize("first_seed", range(0, 600, 200))
def test_a_form_has_the_value_of_its_term_and_all_that_is_known_of_it_holds(first_seed):
    checked = 0
    for seed in range(first_seed, first_seed + 200):
        generator = random.Random(seed)
        term = random_term(generator)
        translation, form = translate(term)
        system, prover, evaluate = translation.system, translation.prover, evaluator(term)
        if system.origins.count(None) > len(LIMITS):
            continue  # part of it was taken to be any number
        checked += 1
        for _ in range(20):
            inputs = {
                n: generator.choice((0, top, generator.randint(0, top)))
                for n, top in LIMITS.items()
            }
            values = list(inputs.values())
            for split in system.splits:
                values += divmod(value_of(split.whole, values), 1 << split.bits)
            assert (
                value_of(form, values) == evaluate(inputs) == walks.substitute(term, inputs).known
            )
            assert all(
                low <= v <= high for v, (low, high) in zip(values, system.ranges, strict=True)
            )
            assert not any(value_of(equation, values) for equation in prover.equations.values())
            assert all(value_of(limit, values) <= 0 for limit in prover.limits.values())
    assert checked > 150


def holds(translation):
    return all(ask(obligation).holds for obligation in translation.lemmas.obligations("lemmas"))


def folded_product():
    """a * b, with its high byte folded down once: 256 is 5 modulo 251."""
    product = terms.mul(*(terms.resize(terms.var(name, 8), 16) for name in "ab"))
    high = terms.mul(terms.shift_right(product, 8), terms.const(5, 16))
    return translate(terms.add(terms.resize(terms.resize(product, 8), 16), high))


def test_the_search_finds_true_bounds_and_congruences_alone():
    translation, form = folded_product()
    assert translation.prover.at_most(form, 255 + 5 * 244)
    assert not translation.prover.at_most(form, 1400)
    assert translation.prover.is_multiple(plus(form, {(0, 1): -1}), 251)
    assert not translation.prover.is_multiple(plus(form, {(0, 1): -1}), 241)
    assert holds(translation)


@pytest.mark.parametrize(
    "claim",
    [
        lambda lemmas, form: lemmas.within(form, (0, 1400)),
        lambda lemmas, form: lemmas.not_positive(plus(form, constant(-1400)), [], [], form),
        lambda lemmas, form: lemmas.multiple(form, 251, {}, []),
    ],
)
def test_z3_refuses_a_false_lemma(claim):
    translation, form = folded_product()
    claim(translation.lemmas, form)
    assert not holds(translation)


@pytest.mark.parametrize("ring", [Residues(251, 16), Residues(250, 16), Residues(239, 16, shift=8)])
def test_a_formula_on_residues_has_the_value_that_the_reference_gives(ring):
    a, b, c = (terms.resize(terms.var(name, 8), 16) for name in LIMITS)
    term = terms.field_add(ring, terms.field_mul(ring, a, b), terms.xor(c, terms.const(0x1FF, 16)))
    translation, form = translate(term)
    for inputs in product(*((0, 7, limit) for limit in LIMITS.values())):
        values = list(inputs)
        for split in translation.system.splits:
            values += divmod(value_of(split.whole, values), split.size)
        assert value_of(form, values) == ring.add(ring.mul(*inputs[:2]), inputs[2] ^ 0x1FF)
    assert holds(translation)
