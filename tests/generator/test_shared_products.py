"""Formulas on shared tables and on sums of products: what they compute, and what they save."""

import random
from collections import Counter

import pytest

from curvesmith.algebra import gf2
from curvesmith.generator import generate
from curvesmith.generator.algorithms import ladder
from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points import lambdas
from curvesmith.generator.algorithms.points.system import Point
from curvesmith.generator.ir.formula import Formula
from curvesmith.generator.ir.routines import Copy, Local, Names, Routine, Struct, operation_count
from curvesmith.generator.passes.products import Offer, Table, rewrite
from curvesmith.generator.passes.temporaries import TABLE, lower_formula
from curvesmith.generator.space import Space
from tests.support import openssl
from tests.support.kernels import sources

CURVE = openssl.curve("sect113r1")
MODULUS = CURVE.field.polynomial
PLAIN = (("fe_add", 1), ("fe_add3", 1.5), ("fe_sqr", 4), ("fe_mul", 40))
HALVES = (*PLAIN, ("fe_prepare", 10), ("fe_mul_prepared", 31))
ROOM = Table(Struct("fe_prepared", ""), Local("ec_fe_prepared", TABLE, 256))
ONE_TABLE, TWO_TABLES = Offer(HALVES, ROOM), Offer(HALVES, ROOM, has_second_table=True)
SUMS = Offer((*PLAIN, ("fe_mul_add", 75)))


def routine_of(outputs, **options):
    lowered = lower_formula(outputs, **options)
    return Routine("f", "", (), lowered.body, lowered.temporaries)


def calls(routine):
    return Counter(call.callee for call in routine.calls())


def times(a, b):
    return gf2.multiply(a, b, MODULUS)


def run(routine, memory):
    meanings = {
        "fe_add": lambda a, b: a ^ b,
        "fe_add3": lambda a, b, c: a ^ b ^ c,
        "fe_sqr": lambda a: times(a, a),
        "fe_mul": times,
        "fe_prepare": lambda b: b,
        "fe_mul_prepared": times,
        "fe_mul_add": lambda a, b, c, d: times(a, b) ^ times(c, d),
    }
    memory, declared = dict(memory), {*routine.elements, *(local.name for local in routine.locals)}
    for line in routine.body:
        target, *operands = (line.target, line.source) if isinstance(line, Copy) else line.arguments
        values = [memory[operand] for operand in operands]
        memory[target] = values[0] if isinstance(line, Copy) else meanings[line.callee](*values)
    assert {place[1:] for place in memory if place.startswith("&")} == declared
    return memory


@pytest.mark.parametrize("offer", [ONE_TABLE, TWO_TABLES, SUMS])
def test_any_formula_keeps_its_results_in_place(offer):
    generator, changed = random.Random(1), 0
    for _ in range(100):
        given = {name: generator.getrandbits(113) for name in "abcd"}
        formula = Formula()
        known = [(formula.input(name), value) for name, value in given.items()]
        for _ in range(12):
            (x, u), (y, v) = generator.sample(known[-6:], 2)
            known.append(generator.choice([(x * y, times(u, v)), (x + y, u ^ v)]))
        wanted = dict(zip("ab", known[-2:], strict=True))
        plain = routine_of({name: x for name, (x, _) in wanted.items()}, scratch="c", fuse=True)
        shared = rewrite(plain, offer, may_hold_table=True)
        changed += shared is not plain
        memory = run(shared, given)
        assert [memory[name] for name in "abd"] == [wanted["a"][1], wanted["b"][1], given["d"]]
    assert changed >= 3


def test_a_mixed_lambda_addition_takes_four_tables():
    curve = Coefficients.of(CURVE)
    p, (x, y) = Point(*map(curve.formula.input, "XYZ")), map(curve.formula.input, "xy")
    total = lambdas.add(p, Point(x, y, curve.one), curve).point
    plain = routine_of(dict(zip("XYZ", total, strict=False)))
    shared = rewrite(plain, ONE_TABLE, may_hold_table=True)
    assert [calls(shared)[name] for name in ("fe_prepare", "fe_mul_prepared")] == [4, 8]
    assert operation_count("f", {"f": shared}) == operation_count("f", {"f": plain})
    assert rewrite(plain, ONE_TABLE, may_hold_table=False) is plain


@pytest.mark.parametrize(("squaring", "tables"), [(4, 3), (20, 4)])
def test_the_ladder_trades_a_squaring_for_a_table_where_that_pays(squaring, tables):
    step = ladder.step(Names("ec"), Coefficients.of(CURVE))
    counts = calls(rewrite(step, Offer((*HALVES, ("fe_sqr", squaring)), ROOM), True))
    assert (counts["fe_prepare"], counts["fe_mul_prepared"], counts["fe_mul"]) == (tables, 6, 0)


def test_products_with_no_common_factor_stay_as_they_are():
    a, b, c, d = map(Formula().input, "abcd")
    plain = routine_of({"a": a * b, "c": c * d})
    assert all(rewrite(plain, offer, True) is plain for offer in (ONE_TABLE, TWO_TABLES, SUMS))


@pytest.mark.full
def test_each_budget_gets_the_fastest_sharing_that_it_has_room_for():
    fixed = "mul=comb(window=4)", "sqr=spread", "inv=itoh_tsujii(tables=0)", "api=field,point"
    fixed += "scalar=ladder", "coordinates=lopez_dahab"
    space = Space(sources(CURVE, "cortex-m4", *fixed, proved=False).kernel, Names("ec"))
    plain = space.design(space.tiers[0][0], space.plans[0])
    fastest, one_table, *_, split = space.with_sharing(plain)
    assert fastest.speed < one_table.speed < plain.speed
    # The table has 256 bytes. Neither it nor the multiplier's code is there twice.
    assert one_table.footprint.ram < plain.footprint.ram + 100 < fastest.footprint.ram
    assert split.footprint.flash < plain.footprint.flash + 500 < one_table.footprint.flash
    size = split.footprint
    budgets = f"max_flash={size.flash}", f"max_ram={size.ram}"
    output = sources(CURVE, "cortex-m4", *fixed, *budgets, proved=False)
    assert "ec_fe_mul_prepared:" in output.files["ec_asm.S"]
    assert "ec_fe_mul:" not in output.files["ec_asm.S"]
    assert generate(output.kernel, "ec").files == output.files
