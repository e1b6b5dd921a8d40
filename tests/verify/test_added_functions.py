"""Hand edits that add functions with contracts, in settings that the generator never makes."""

import re

import pytest

from curvesmith.errors import Place
from curvesmith.model import BinaryField
from curvesmith.verify.proofs.multiples.facts import Facts
from curvesmith.verify.proofs.multiples.logs import Log
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.proofs.verdict import Ledger
from tests.emitted.test_halving import kernel, toy
from tests.support.kernels import sources
from tests.verify.edits import outcome
from tests.verify.test_halving import SCALAR, small

BEFORE_THE_LOOP = r"(?=static void ec_scalar_multiply\()"
HALVES = """
typedef struct { uint32_t w[2]; } ec_fe_prepared;
static void ec_fe_prepare(ec_fe_prepared *t, const ec_fe *b) { t->w[0] = 0; t->w[1] = b->w[0]; }
static void ec_fe_mul_prepared(ec_fe *r, const ec_fe *a, const ec_fe_prepared *t)
{ ec_fe b; b.w[0] = t->w[1]; ec_fe_mul(r, a, &b); }
"""


def after(built, function, *edits):
    text = built.files["ec.c"]
    for old, new in edits:
        text, count = re.subn(old, new, text, count=1)
        assert count, old
    return outcome(built, {**built.files, "ec.c": text}, function)


def test_a_sum_of_halves_may_not_gain_its_frobenius_image():
    squares = " ".join(f"ec_fe_sqr(&p->{axis}, &p->{axis});" for axis in "xyz")
    gain = (
        "buckets[1] = buckets[0]; ec_point_frobenius(&buckets[1]);"
        "ec_point_ladder_step(&buckets[1], &buckets[0]);"
    )
    code, message = after(
        small(),
        SCALAR,
        (BEFORE_THE_LOOP, f"static void ec_point_frobenius(ec_point *p) {{ {squares} }}\n"),
        (r"(?<=ec_buckets_total\(buckets\);)", gain),
    )
    assert code == 3, message


def test_a_bucket_may_not_change_its_point_under_a_helper_that_takes_a_digit():
    """The four values of the digit would negate it twice between them."""
    helper = """static void ec_begin(ec_point *buckets, ec_affine *p, ec_fe *digit, int unused)
    { ec_bucket_start(buckets, p, (uint8_t)(digit->w[0] & 3u)); }
    """
    start = r"""(ec_point *buckets, ec_affine *p, uint8_t bits)
    { memset(buckets, 0, 48); ec_point_from_finite(&buckets[4], &p[1]);
      ec_fe_add_bit(&p->y, &p->y, (uint8_t)(bits & 1u));"""
    call = """ec_fe digit; ec_affine two[2]; two[0] = p; two[1] = p; digit.w[0] = first;
    ec_begin(buckets, two, &digit, 0); p = two[0];"""
    code, message = after(
        small(),
        SCALAR,
        (r"(?<=void ec_bucket_start)[^;]*;", start),
        (BEFORE_THE_LOOP, helper),
        (r"ec_bucket_start\(buckets, &p, .*", call),
    )
    assert code == 3 or "changes its point" in message, message


def test_one_sum_at_infinity_says_nothing_of_a_sum_of_other_points():
    facts = Facts(toy("odd"), Ledger("ec_joint_multiply", Place("ec.c", 1, 1, "")))
    g, q, unit = map(Log.of, ("G", "Q", "unit"))
    facts.assume(facts.infinite(g + unit))
    facts.show("it is as assumed", facts.infinite(unit + g))
    with pytest.raises(StuckError):
        facts.show("so is another", facts.infinite(g + q))
    with pytest.raises(StuckError):
        facts.infinite(g + q + unit)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (r"b->w\[0\]; }", "b->w[0] ^ (((size_t)-1 >> 15 >> 15) == 3u); }", 3),
        (r"(?=ec_fe_mul\(r, a, &b\); })", "r->w[0] = a->w[0];", 0),
        (r"(?=ec_fe_mul\(r, a, &b\); })", "r->w[0] = 0;", 3),
    ],
)
def test_the_halves_hold_with_each_size_t_and_where_the_product_is_a_factor(old, new, code):
    built = sources(BinaryField("f", 1 << 7 | 3), "c", "api=field", proved=False)
    verdict = after(built, "fe_mul_prepared", (r"\Z", HALVES), (old, new))
    assert verdict[0] == code, verdict


@pytest.mark.full
def test_all_of_a_table_is_secret_to_a_function_whose_result_is_only_tested():
    branch = """ec_fe e; ec_fe_prepared t; e.w[0] = len ? data[0] : 0;
    ec_fe_prepare(&t, &e); if (t.w[1] & 1u) { ec_fe_sqr(&e, &e); }"""
    code, message = after(
        kernel(toy("odd"), "cortex-m0plus", "3", "2", "api=ecdsa"),
        "sha256",
        (r"(static void ec_sha256\(.*\n{)", rf"{HALVES}\1 {branch}"),
    )
    assert code in (3, 4), message
    assert "branch" in message or "which is for fe_mul_prepared" in message, message
